#pragma once

#include "common/base/bytes.hpp"

namespace counterchain::test {

// The binary expansion of e, its integer part first.
Bytes bits_of_e(std::size_t size);

}  // namespace counterchain::test
