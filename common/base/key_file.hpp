#pragma once

#include "common/base/caller.hpp"
#include "common/base/key_text.hpp"

namespace counterchain {

// As read_secret_key_file(), from the bytes of the file with that name.
Secret secret_key_in(KeyKind kind, ByteView content, const std::string& path);

// Warns if other users can read the file.
void check_key_is_private(const std::string& path, const Caller& caller);

// Reads the file, with that warning.
Secret load_node_key(const std::string& path, const Caller& caller);

}  // namespace counterchain
