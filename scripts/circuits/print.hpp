#pragma once

#include <array>
#include <iostream>
#include <string>
#include <vector>

#include "common/crypto/cipher/circuit.hpp"

namespace counterchain::circuits {

struct Found {
  std::array<Wire, 4> outputs;
  std::vector<Gate> gates;
};

struct Table {
  std::string comment;
  std::string name;
  std::vector<Found> circuits;
};

// Prints a cipher's box_circuits.hpp. It is laid out here, since clang-format would give each gate
// of a small circuit a line.
inline void print_header(const std::string& cipher, const std::vector<Table>& tables) {
  constexpr std::array names{"both", "either", "differ", "but"};
  constexpr std::size_t gates_in_line = 5;
  const std::string program = "build/" + cipher + "_circuits";
  std::cout
      << "// Generated. To make it again, from the repository's root (about a minute of CPU "
         "time):\n"
      << "//   g++ -std=c++20 -O2 -I. scripts/circuits/" << cipher << ".cpp -o " << program
      << "\n//   " << program << " > common/crypto/cipher/" << cipher
      << "/box_circuits.hpp\n#pragma once\n\n#include \"common/crypto/cipher/circuit.hpp\"\n\n"
      << "// clang-format off\nnamespace counterchain::circuits {\n\n";
  for (const Table& table : tables) {
    std::cout << "// " << table.comment << "\ninline constexpr Circuit " << table.name << "[]{\n";
    for (const auto& [outputs, gates] : table.circuits) {
      const auto [a, b, c, d] = outputs;
      std::cout << "    {{" << a << ", " << b << ", " << c << ", " << d << "},\n     {";
      for (std::size_t i = 0; i < gates.size(); ++i) {
        const char* separator = i % gates_in_line == 0 ? ",\n      " : ", ";
        std::cout << (i == 0 ? "" : separator) << "{"
                  << names[static_cast<std::size_t>(gates[i].op)] << ", " << gates[i].a << ", "
                  << gates[i].b << "}";
      }
      std::cout << "}},\n";
    }
    std::cout << "};\n\n";
  }
  std::cout << "}  // namespace counterchain::circuits\n";
}

}  // namespace counterchain::circuits
