#include <gtest/gtest.h>

#include <utility>

#include "common/crypto/cipher/serpent/rounds.hpp"
#include "scripts/circuits/serpent_tables.hpp"

namespace counterchain {
namespace {

unsigned through(void (*circuit)(const unsigned*, unsigned (&)[4]), unsigned nibble) {
  unsigned x[4] = {nibble, nibble >> 1, nibble >> 2, nibble >> 3};
  circuit(x, x);
  return (x[0] & 1) | (x[1] & 1) << 1 | (x[2] & 1) << 2 | (x[3] & 1) << 3;
}

template <int Box>
void expect_table() {
  for (unsigned input = 0; input < 16; ++input) {
    const unsigned output = serpent_sboxes[Box][input];
    EXPECT_EQ(through(serpent_rounds::substitute<Direction::encrypt, Box>, input), output)
        << "S-box " << Box;
    EXPECT_EQ(through(serpent_rounds::substitute<Direction::decrypt, Box>, output), input)
        << "inverse " << Box;
  }
}

TEST(SerpentCircuits, ComputeThePublishedTablesAndTheirInverses) {
  []<int... Box>(std::integer_sequence<int, Box...>) {
    (expect_table<Box>(), ...);
  }(std::make_integer_sequence<int, 8>());
}

}  // namespace
}  // namespace counterchain
