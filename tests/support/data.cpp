#include "tests/support/data.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <random>

namespace counterchain::test {

namespace fs = std::filesystem;

Bytes seeded_bytes(std::size_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Bytes bytes(size + 8);
  for (std::size_t at = 0; at < size; at += 8) {
    store_le64(random(), &bytes[at]);
  }
  bytes.resize(size);
  return bytes;
}

fs::path data_file(std::string_view name) { return fs::path(SOURCE_DIR) / "tests/data" / name; }

std::optional<fs::path> public_vectors(std::string_view name) {
  const char* folder = std::getenv("COUNTERCHAIN_VECTORS");
  if (folder == nullptr || !fs::exists(fs::path(folder) / name)) {
    return std::nullopt;
  }
  return fs::path(folder) / name;
}

Bytes read_file(const fs::path& path) {
  Bytes content(fs::file_size(path));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.read(reinterpret_cast<char*>(content.data()), static_cast<std::streamsize>(content.size()));
  return content;
}

void write_file(const fs::path& path, ByteView content) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << text_of(content) << std::flush;
}

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
  std::string pattern = parent / "counterchain-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot create " + pattern);
  }
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<std::string> ScratchDirectory::names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace counterchain::test
