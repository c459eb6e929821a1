#pragma once

#include <span>

#include "common/cipher/des/standard.hpp"

namespace counterchain::des_family {

// The two-input operations that every vector instruction set has. `but` is a and not b.
enum class Op : std::uint8_t { both, either, differ, but };

// Wires 0 to 5 are the box's inputs, the next is always 1, and each gate drives one more.
using Wire = std::uint16_t;
inline constexpr Wire high_wire = box_inputs;
inline constexpr Wire first_gate_wire = high_wire + 1;

struct Gate {
  Op op;
  Wire a;
  Wire b;
};

struct Circuit {
  std::span<const Gate> gates;
  std::array<Wire, box_outputs> outputs;
};

// Bit i is a wire's value when the box's input is i.
using TruthTable = std::uint64_t;

inline constexpr std::array<TruthTable, first_gate_wire> given_wires{
    0xffffffff00000000, 0xffff0000ffff0000, 0xff00ff00ff00ff00, 0xf0f0f0f0f0f0f0f0,
    0xcccccccccccccccc, 0xaaaaaaaaaaaaaaaa, 0xffffffffffffffff};

constexpr TruthTable apply(Op op, TruthTable a, TruthTable b) {
  const std::array results{a & b, a | b, a ^ b, a & ~b};
  return results[static_cast<std::size_t>(op)];
}

}  // namespace counterchain::des_family
