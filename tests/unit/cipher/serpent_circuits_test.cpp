#include <gtest/gtest.h>

#include <utility>

#include "common/crypto/cipher/serpent/rounds.hpp"
#include "common/crypto/cipher/serpent/ternary_boxes.hpp"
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

// The key is in the upper nibble.
unsigned through_ternary(const circuits::TernaryCircuit& circuit, unsigned wires) {
  const auto wire = [&](unsigned number) { return wires >> number & 1; };
  for (std::size_t i = 0; i < circuit.gate_count(); ++i) {
    const auto& [table, a, b, c] = circuit.gates[i];
    wires |= (table >> (4 * wire(a) + 2 * wire(b) + wire(c)) & 1U) << (8 + i);
  }
  const auto& out = circuit.outputs;
  return wire(out[0]) | wire(out[1]) << 1 | wire(out[2]) << 2 | wire(out[3]) << 3;
}

TEST(SerpentCircuits, TernaryOnesDoSoUnderEveryKey) {
  for (std::size_t box = 0; box < 8; ++box) {
    for (unsigned inputs = 0; inputs < 256; ++inputs) {
      EXPECT_EQ(through_ternary(circuits::serpent_keyed_boxes[box], inputs),
                serpent_sboxes[box][(inputs ^ inputs >> 4) % 16]);
      EXPECT_EQ(
          serpent_sboxes[box][through_ternary(circuits::serpent_ternary_inverses[box], inputs)],
          inputs % 16);
    }
  }
}

}  // namespace
}  // namespace counterchain
