#include "tests/support/known_answers.hpp"

#include <array>
#include <fstream>

#include "common/base/error.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {

Bytes SchemeVector::decrypted() const {
  Bytes bytes = plaintext;
  if (padding_used() == Padding::zero) {
    const std::size_t block = Scheme(names).cipher().block_size;
    bytes.resize(divide_rounding_up(bytes.size(), block) * block);
  }
  return bytes;
}

std::vector<SchemeVector> scheme_vectors() {
  std::ifstream file(data_file("schemes.tsv"));
  std::string heading;
  std::getline(file, heading);
  std::vector<SchemeVector> rows;
  std::array<std::string, 9> cells;
  while (file >> cells[0]) {
    for (std::string& cell : std::span(cells).subspan(1)) {
      file >> cell;
      cell = cell == "-" ? "" : cell;
    }
    const auto& [cipher, mode, block_keys, processes, padding, key, iv, plaintext, ciphertext] =
        cells;
    const unsigned count =
        processes.empty() ? max_processes : static_cast<unsigned>(std::stoul(processes));
    rows.push_back({{cipher, mode, block_keys, count},
                    padding,
                    from_hex(key),
                    from_hex(iv),
                    from_hex(plaintext),
                    from_hex(ciphertext),
                    "schemes.tsv line " + std::to_string(rows.size() + 2)});
  }
  if (rows.empty()) {
    throw std::runtime_error("schemes.tsv holds no rows");
  }
  return rows;
}

std::vector<Scheme> all_schemes() {
  std::vector<Scheme> schemes;
  for (const Cipher& cipher : ciphers()) {
    for (const Mode& mode : modes()) {
      SchemeNames names{std::string(cipher.name), std::string(mode.name)};
      if (suits(mode, cipher)) {
        schemes.emplace_back(names);
      }
      if (takes_block_keys(cipher) && mode.block_keys != BlockKeyUse::never) {
        for (const Generator& generator : generators()) {
          names.block_keys = generator.name;
          schemes.emplace_back(names);
        }
      }
    }
  }
  return schemes;
}

}  // namespace counterchain::test
