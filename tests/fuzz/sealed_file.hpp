#pragma once

#include "coordinator/archive/sealed_files.hpp"

namespace counterchain::fuzz {

// Whoever has an archive's public key can seal anything into it, so these targets seal their input.
inline const Secret run_key(key_size_in_text);

// It goes when the program ends.
inline const fs::path& scratch_directory() {
  struct Directory {
    ~Directory() { fs::remove_all(path); }
    fs::path path = make_private_directory();
  };
  static const Directory directory;
  return directory.path;
}

inline File new_file(const std::string& name) {
  remove_file(scratch_directory() / name);
  return create_file(scratch_directory() / name);
}

inline fs::path sealed_file(const KeyedHeader& header, const Content& content) {
  const File file = new_file("sealed");
  seal_content(header, content,
               [&](std::uint64_t offset, ByteView bytes) { file.write(bytes, offset); });
  return scratch_directory() / "sealed";
}

}  // namespace counterchain::fuzz
