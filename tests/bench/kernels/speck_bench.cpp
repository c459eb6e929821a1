#include <cryptopp/modes.h>
#include <cryptopp/speck.h>

#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

Comparison five_rounds_against_all(const std::string& mode, double target = 0.8,
                                   std::string_view kernel = auto_kernel) {
  return {"`speck-5r` in `" + mode + (kernel == scalar_kernel ? "`, scalar kernels" : "`"),
          target,
          ours({"speck-5r", mode}, Direction::encrypt, kernel),
          {ours({"speck", mode}, Direction::encrypt, kernel)}};
}

Comparison larger_key(const std::string& cipher, const std::string& mode) {
  return {
      "`" + cipher + "` in `" + mode + "`", 0.85, ours({cipher, mode}), {ours({"speck", mode})}};
}

const Comparisons comparisons([] {
  // No other library here has Speck.
  using CryptoppCtr = CryptoPP::CTR_Mode<CryptoPP::SPECK128>::Encryption;
  return std::vector<Comparison>{{"`speck` in `ctr`",
                                  2,
                                  ours({"speck", "ctr"}),
                                  {cryptopp_peer<CryptoppCtr>("Speck CTR", 16)}},
                                 larger_key("speck:key=192", "ctr"),
                                 larger_key("speck:key=256", "ctr"),
                                 larger_key("speck:key=256", "cc"),
                                 five_rounds_against_all("ctr", 2),
                                 five_rounds_against_all("ctr-triangular"),
                                 five_rounds_against_all("ctr-triangular", 0.8, scalar_kernel),
                                 five_rounds_against_all("cc")};
});

}  // namespace
}  // namespace counterchain::bench
