#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/engine.hpp"

namespace counterchain {

// --PREFIXpassphrase-file, or else --ask-PREFIXpassphrase.
struct PassphraseFlags {
  std::optional<std::filesystem::path> file{};
  bool asks = false;
};
PassphraseFlags passphrase_from(const Options& options, const std::string& prefix);

inline constexpr Option trust_archive_option{
    "trust-archive", "",
    "change an archive that opens only through your public key, which anyone could have made"};

// Sealing also takes recipients.
OptionGroup key_options(Direction direction);
Keys keys_from(const Options& options, Direction direction);

// Those that `rekey` seals to.
OptionGroup new_key_options();
Keys new_keys_from(const Options& options);

}  // namespace counterchain
