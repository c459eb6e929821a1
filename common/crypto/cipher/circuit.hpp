#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

// S-boxes as Boolean circuits, which substitute in every bit position of a word at once. A Word is
// an integer or one of the compiler's own vectors. All of it is inlined, so that it compiles to the
// caller's instruction set, and none of it returns a Word, which such a function cannot.
namespace counterchain::circuits {

// The two-input operations that every vector instruction set has. `but` is a and not b.
enum class Op : std::uint8_t { both, either, differ, but };
using enum Op;

// The first wires are the box's inputs, the next is always 1, and each gate drives one more.
using Wire = std::uint16_t;

struct Gate {
  Op op;
  Wire a;
  Wire b;
};

struct Circuit {
  // The last of them drives an output.
  constexpr std::size_t gate_count(std::size_t inputs) const {
    return std::ranges::max(outputs) - inputs;
  }

  Wire outputs[4];
  Gate gates[64];
};

// AVX-512 has a gate for any function of three wires. Bit 4a + 2b + c of the table is its output.
struct TernaryGate {
  std::uint8_t table;
  Wire a;
  Wire b;
  Wire c;
};

// It has eight inputs, and no wire that is always 1.
struct TernaryCircuit {
  static constexpr std::size_t inputs = 8;

  constexpr std::size_t gate_count() const { return std::ranges::max(outputs) + 1 - inputs; }

  Wire outputs[4];
  TernaryGate gates[16];
};

template <Gate Which, typename Word>
[[gnu::always_inline]] inline void run_gate(const Word* wires, Word& out) {
  if constexpr (Which.op == both) {
    out = wires[Which.a] & wires[Which.b];
  } else if constexpr (Which.op == either) {
    out = wires[Which.a] | wires[Which.b];
  } else if constexpr (Which.op == differ) {
    out = wires[Which.a] ^ wires[Which.b];
  } else {
    out = ~wires[Which.b] & wires[Which.a];
  }
}

template <const auto& Table, std::size_t Box, std::size_t First, typename Word,
          std::size_t... Gates>
[[gnu::always_inline]] inline void run_gates(Word* wires, std::index_sequence<Gates...> /*gates*/) {
  (run_gate<Table[Box].gates[Gates]>(wires, wires[First + Gates]), ...);
}

// Runs one of a table's circuits. `out` may hold the inputs.
template <const auto& Table, std::size_t Box, typename Word>
[[gnu::always_inline]] inline void run(Word (&out)[4], const auto&... inputs) {
  constexpr const auto& outputs = Table[Box].outputs;
  constexpr std::size_t given = sizeof...(inputs) + 1;
  constexpr std::size_t gates = Table[Box].gate_count(sizeof...(inputs));
  Word wires[given + gates]{inputs..., ~Word{}};
  run_gates<Table, Box, given>(wires, std::make_index_sequence<gates>());
  out[0] = wires[outputs[0]];
  out[1] = wires[outputs[1]];
  out[2] = wires[outputs[2]];
  out[3] = wires[outputs[3]];
}

}  // namespace counterchain::circuits
