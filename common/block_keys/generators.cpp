#include "common/block_keys/bkg.hpp"
#include "common/block_keys/generator.hpp"
#include "common/block_keys/logistic.hpp"
#include "common/block_keys/lorenz96.hpp"

namespace counterchain {

const std::vector<Generator>& generators() {
  static const std::vector<Generator> table{
      lorenz96(),  //
      bkg(),       //
      logistic(),  //
  };
  return table;
}

}  // namespace counterchain
