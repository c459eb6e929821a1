#include "common/block_keys/bkg.hpp"
#include "common/block_keys/generator.hpp"
#include "common/block_keys/logistic.hpp"
#include "common/block_keys/lorenz96.hpp"

namespace counterchain {

const std::vector<Generator>& generators() {
  // Never freed, since a job may still be running when its program exits.
  static const auto& table = *new std::vector<Generator>{
      lorenz96(),  //
      bkg(),       //
      logistic(),  //
  };
  return table;
}

}  // namespace counterchain
