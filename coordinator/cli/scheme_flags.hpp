#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/engine.hpp"

namespace counterchain {

inline constexpr Option processes_option{"processes", "N",
                                         "the chains of a cc message, 1 to 16 (default: 16)"};

OptionGroup scheme_options();
SchemeNames scheme_from(const Options& options);

// For the commands that compare schemes.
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

SchemeLists scheme_lists_from(const Options& options);

// scheme_options(), with --allow-weak and --segment-size.
OptionGroup sealing_options();
Sealing sealing_from(const Options& options);

OptionGroup raw_options();
Raw raw_from(const Options& options);

// Refuses the flags that belong only to raw messages, or only to sealed files, as the case may be.
void check_format_flags(const Options& options);

}  // namespace counterchain
