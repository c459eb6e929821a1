// Against the release before the 512-bit kernels. The targets are for a CPU that has AVX-512 VBMI.
// Release 79817d4 is built from git, and is loaded into this process. On a Zen 5, best of 25, its
// MB/s and our speed over its own were as follows. docs/performance.md has our MB/s, and Serpent.
//   des in cc                  890  1.46
//   3des in cc                 350  1.43
//   3des in cbc, 8 segments     62  4.09
//   speck in ctr              8601  1.44
// That release has only scalar kernels for reduced rounds:
//   aes-128:rounds=4           792   126
//   des:rounds=7               351    25
//   serpent:rounds=4          1204    20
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
