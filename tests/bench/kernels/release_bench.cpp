// Against the release before the 512-bit kernels. The targets are for a CPU that has AVX-512 VBMI.
#include <fmt/core.h>

#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

Comparison raw(const SchemeNames& names, double target) {
  return {fmt::format("`{}` in `{}`, against the release", names.cipher, names.mode),
          target,
          ours(names),
          {earlier_release(names)}};
}

const Comparisons comparisons([] {
  const SchemeNames chain{"3des", "cbc"};
  return std::vector<Comparison>{raw({"speck", "ctr"}, 1.4),
                                 raw({"serpent", "ctr"}, 1.6),
                                 raw({"des", "cc"}, 1.4),
                                 raw({"3des", "cc"}, 1.4),
                                 {"Sealing 8 segments of `3des` in `cbc`, against the release",
                                  3,
                                  ours_sealing(most_segments, chain),
                                  {earlier_release(chain, 1)}},
                                 raw({"aes-128:rounds=4", "ctr"}, 0),
                                 raw({"des:rounds=7", "ctr"}, 0),
                                 raw({"serpent:rounds=4", "ctr"}, 0)};
});

}  // namespace
}  // namespace counterchain::bench
