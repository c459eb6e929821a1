#pragma once

#include "coordinator/cli/call_flags.hpp"

namespace counterchain {

// The schemes' flags, for the commands that compare schemes.

inline const Option processes_option = option_named("processes");
inline constexpr Option cipher_list_option{
    "cipher", "NAMES", "also ranges, such as speck:rounds=4..12 (default: aes-256)"};
inline constexpr Option mode_list_option{"mode", "NAMES", "(default: cc)"};
inline constexpr Option block_keys_list_option{"block-keys", "NAMES", "(default: none)"};

// Names in their stored spelling, each once.
struct SchemeLists {
  std::vector<std::string> ciphers;
  std::vector<std::string> modes;
  std::vector<std::string> block_keys;
};

SchemeNames scheme_from(const Options& options);
SchemeLists scheme_lists_from(const Options& options);

}  // namespace counterchain
