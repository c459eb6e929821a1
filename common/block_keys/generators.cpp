#include "common/block_keys/generator.hpp"

namespace counterchain {

const std::vector<Generator>& generators() {
  static const std::vector<Generator> table{};
  return table;
}

}  // namespace counterchain
