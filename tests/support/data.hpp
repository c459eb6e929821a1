#pragma once

#include <filesystem>
#include <optional>

#include "common/base/bytes.hpp"

namespace counterchain::test {

// The same bytes for the same seed, on any machine.
Bytes seeded_bytes(std::size_t size, std::uint64_t seed);

// A file under tests/data.
std::filesystem::path data_file(std::string_view name);

// A file of other people's vectors, from the folder that COUNTERCHAIN_VECTORS names. Tests skip
// themselves without it.
std::optional<std::filesystem::path> public_vectors(std::string_view name);

Bytes read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, ByteView content);

// A new directory, removed with all that it holds.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }
  // Sorted.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

}  // namespace counterchain::test
