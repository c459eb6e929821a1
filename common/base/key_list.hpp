#pragma once

#include <string>
#include <vector>

#include "common/base/key_text.hpp"

namespace counterchain {

struct ListedKey {
  PublicKey key;
  // After it on its line, without the `#`.
  std::string comment;
};

// read_public_key_file() with the comments, which its installed header cannot gain.
std::vector<ListedKey> read_key_list(KeyKind kind, const std::string& path);

}  // namespace counterchain
