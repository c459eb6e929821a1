#include "common/base/table.hpp"
#include "common/crypto/block_keys/generator.hpp"

namespace counterchain {

const std::vector<Generator>& generators() {
  // Never freed, since a job may still be running when its program exits.
  static const auto& table = *new std::vector<Generator>{
      COUNTERCHAIN_ROW(Generator, lorenz96),  //
      COUNTERCHAIN_ROW(Generator, bkg),       //
      COUNTERCHAIN_ROW(Generator, logistic),  //
  };
  return table;
}

}  // namespace counterchain
