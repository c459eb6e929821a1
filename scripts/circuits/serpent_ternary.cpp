// Searches for Serpent's S-boxes in gates of any three inputs, and prints ternary_boxes.hpp.

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "scripts/circuits/serpent_tables.hpp"

namespace {

// A wire's value for each of a box's sixteen inputs.
using Truth = std::uint16_t;
using Outputs = std::array<Truth, 4>;

constexpr Outputs inputs{0xaaaa, 0xcccc, 0xf0f0, 0xff00};
// The wires before the gates' are the input and the key.
constexpr int first_gate = 8;

struct Gate {
  unsigned table = 0;
  std::array<int, 3> in{};
};

struct Wire {
  Truth truth = 0;
  int number = 0;
};

// What is sought. A lone set of blocks waits on each gate, and the linear layer between two boxes
// takes longer for some words than for others.
struct Goal {
  Outputs outputs{};
  std::array<int, 4> deepest{};
};

struct Circuit {
  int depth_of(const Gate& gate) const {
    return 1 + std::max({depths[gate.in[0]], depths[gate.in[1]], depths[gate.in[2]]});
  }
  void add(const Gate& gate, Truth truth) {
    wires.push_back({truth, first_gate + static_cast<int>(gates.size())});
    depths[wires.back().number] = depth_of(gate);
    gates.push_back(gate);
  }
  auto find(Truth truth) const { return std::ranges::find(wires, truth, &Wire::truth); }
  auto missing_of(const Outputs& outputs) const {
    return std::ranges::count_if(outputs, [&](Truth truth) { return find(truth) == wires.end(); });
  }

  // Those that later gates may use.
  std::vector<Wire> wires;
  std::vector<Gate> gates;
  // When each wire is ready, in gates.
  std::array<int, 24> depths{};
};

// Where the three have each of their eight values.
std::array<Truth, 8> rows_of(Truth a, Truth b, Truth c) {
  std::array<Truth, 8> rows{};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = static_cast<Truth>(((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) &
                                   ((row & 1) != 0 ? c : ~c));
  }
  return rows;
}

std::optional<unsigned> table_for(Truth wanted, const std::array<Truth, 8>& rows) {
  unsigned table = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const unsigned ones = rows[row] & wanted;
    if (ones != 0 && ones != rows[row]) {
      return std::nullopt;
    }
    table |= (ones != 0 ? 1U : 0U) << row;
  }
  return table;
}

// Calls visit(gate, rows) for every three wires whose last is the `newest` or a later one. It may
// add wires.
void for_each_triple(const Circuit& circuit, std::size_t newest, const auto& visit) {
  const std::vector<Wire>& wires = circuit.wires;
  for (std::size_t c = newest; c < wires.size(); ++c) {
    for (std::size_t b = 0; b < c; ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        visit(Gate{0, {wires[a].number, wires[b].number, wires[c].number}},
              rows_of(wires[a].truth, wires[b].truth, wires[c].truth));
      }
    }
  }
}

void add_outputs_within_reach(Circuit& circuit, const Goal& goal, std::size_t newest) {
  for_each_triple(circuit, newest, [&](Gate gate, const std::array<Truth, 8>& rows) {
    for (std::size_t word = 0; word < 4; ++word) {
      const Truth output = goal.outputs[word];
      if (const auto table = table_for(output, rows);
          table && circuit.depth_of(gate) <= goal.deepest[word] &&
          circuit.find(output) == circuit.wires.end()) {
        circuit.add({*table, gate.in}, output);
      }
    }
  });
}

// With so many more gates that are no outputs, of which `idle` may bring no output within reach.
std::optional<Circuit> complete(const Circuit& circuit, const Goal& goal, int inner, int idle) {
  const auto missing = circuit.missing_of(goal.outputs);
  if (missing == 0 || inner == 0) {
    return missing == 0 ? std::optional(circuit) : std::nullopt;
  }
  std::optional<Circuit> found;
  std::set<Truth> tried;
  Circuit next;
  for_each_triple(circuit, 0, [&](Gate gate, const std::array<Truth, 8>& rows) {
    // A gate that could serve every output.
    if (circuit.depth_of(gate) >= goal.deepest[0]) {
      return;
    }
    // The others are the complements of these, which serve a later gate as well.
    for (gate.table = 1; gate.table < 128 && !found; ++gate.table) {
      Truth truth = 0;
      for (std::size_t row = 0; row < rows.size(); ++row) {
        truth |= (gate.table >> row & 1) != 0 ? rows[row] : Truth{0};
      }
      if (!tried.insert(truth).second) {
        continue;
      }
      next = circuit;
      next.add(gate, truth);
      add_outputs_within_reach(next, goal, circuit.wires.size());
      const int spent = next.missing_of(goal.outputs) == missing ? 1 : 0;
      found = spent <= idle ? complete(next, goal, inner - 1, idle - spent) : std::nullopt;
    }
  });
  return found;
}

// The gate that adds a word of the key has an input to spare, and so can add an earlier such gate.
void add_keyed_starts(const Circuit& circuit, unsigned keyed, std::vector<Circuit>& starts) {
  const auto is_the_same = [&](const Circuit& other) {
    return std::ranges::is_permutation(other.wires, circuit.wires, {}, &Wire::truth, &Wire::truth);
  };
  if (keyed == 15 && std::ranges::none_of(starts, is_the_same)) {
    starts.push_back(circuit);
  }
  for (int word = 0; word < 4; ++word) {
    for (std::size_t other = 0; (keyed >> word & 1) == 0 && other <= circuit.wires.size();
         ++other) {
      Circuit next = circuit;
      if (other == 0) {
        next.add({0x66, {word, word, 4 + word}}, inputs[word]);
      } else {
        const Wire& added = circuit.wires[other - 1];
        next.add({0x96, {word, added.number, 4 + word}}, inputs[word] ^ added.truth);
      }
      add_keyed_starts(next, keyed | 1U << word, starts);
    }
  }
}

// Of those that it tries, since of two wires with one truth it keeps the first, whatever its depth.
Circuit smallest(const std::vector<Circuit>& starts, const Goal& goal) {
  for (int inner = 0;; ++inner) {
    for (const int idle : {0, 1}) {
      for (Circuit start : starts) {
        add_outputs_within_reach(start, goal, 0);
        if (const auto found = complete(start, goal, inner, idle)) {
          return *found;
        }
      }
    }
  }
}

// The instruction overwrites its first input, so a wire that is needed no more saves a copy there.
void put_dead_wires_first(Circuit& circuit, const Outputs& outputs) {
  std::set<int> live{4, 5, 6, 7};
  for (const Truth output : outputs) {
    live.insert(circuit.find(output)->number);
  }
  for (std::size_t number = circuit.gates.size(); number-- > 0;) {
    auto& [table, in] = circuit.gates[number];
    const auto is_dead = [&](int wire) { return !live.contains(wire); };
    while (std::ranges::any_of(in, is_dead) && !is_dead(in[0])) {
      std::ranges::rotate(in, in.begin() + 1);
      const unsigned before = std::exchange(table, 0);
      for (unsigned row = 0; row < 8; ++row) {
        table |= (before >> (row >> 1 | (row & 1) << 2) & 1) << row;
      }
    }
    live.insert(in.begin(), in.end());
  }
}

void print_table(const char* comment, const char* name, const std::vector<Circuit>& starts,
                 bool inverse) {
  std::cout << "// " << comment << "\ninline constexpr TernaryCircuit " << name << "[]{\n";
  for (const auto& box : counterchain::serpent_sboxes) {
    Outputs outputs{};
    for (unsigned in = 0; in < 16; ++in) {
      const unsigned from = inverse ? box[in] : in;
      const unsigned to = inverse ? in : box[in];
      for (std::size_t bit = 0; bit < outputs.size(); ++bit) {
        outputs[bit] |= static_cast<Truth>((to >> bit & 1) << from);
      }
    }
    Circuit circuit =
        smallest(starts, {outputs, inverse ? std::array{4, 4, 4, 4} : std::array{4, 5, 4, 6}});
    put_dead_wires_first(circuit, outputs);
    for (const char* separator = "    {{"; const Truth output : outputs) {
      std::cout << std::exchange(separator, ", ") << circuit.find(output)->number;
    }
    for (std::size_t i = 0; i < circuit.gates.size(); ++i) {
      const auto& [table, in] = circuit.gates[i];
      const char* separator = i % 4 == 0 ? ",\n      " : ", ";
      std::cout << (i == 0 ? "},\n     {" : separator) << "{0x" << std::hex << table << std::dec
                << ", " << in[0] << ", " << in[1] << ", " << in[2] << "}";
    }
    std::cout << "}},\n";
  }
  std::cout << "};\n\n";
}

}  // namespace

int main() {
  std::cout
      << R"(// Generated. To make it again, from the repository's root (a few minutes of CPU time):
//   g++ -std=c++20 -O2 -I. scripts/circuits/serpent_ternary.cpp -o build/serpent_ternary
//   build/serpent_ternary > common/crypto/cipher/serpent/ternary_boxes.hpp
#pragma once

#include "common/crypto/cipher/circuit.hpp"

// clang-format off
namespace counterchain::circuits {

)";
  std::vector<Circuit> keyed;
  // The linear layer gives two words early, and the key is always there.
  add_keyed_starts({.depths = {0, -3, 0, -2, -9, -9, -9, -9}}, 0, keyed);
  print_table(
      "Wires 0 to 3 are the input, from its least significant bit. They add 4 to 7, the key.",
      "serpent_keyed_boxes", keyed, false);
  const Circuit plain{{{inputs[0], 0}, {inputs[1], 1}, {inputs[2], 2}, {inputs[3], 3}}, {}};
  print_table("Likewise, but these leave the key alone.", "serpent_ternary_inverses", {plain},
              true);
  std::cout << "}  // namespace counterchain::circuits\n";
}
