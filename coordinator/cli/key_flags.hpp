#pragma once

#include "common/container/key_slots.hpp"
#include "common/mode/scheme.hpp"
#include "common/program/options.hpp"

namespace counterchain {

// Sealing also takes recipients.
OptionGroup key_options(Direction direction);

// Reads the key files, and throws if no key is given. A passphrase is asked for only if needed.
Credentials credentials_from(const Options& options, Direction direction);

}  // namespace counterchain
