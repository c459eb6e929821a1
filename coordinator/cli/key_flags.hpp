#pragma once

#include "common/container/header.hpp"
#include "common/mode/scheme.hpp"
#include "common/program/options.hpp"
#include "coordinator/job/input.hpp"

namespace counterchain {

// Sealing also takes recipients.
OptionGroup key_options(Direction direction);

// Reads the key files, and throws if no key is given. A passphrase is asked for only if needed.
Credentials credentials_from(const Options& options, Direction direction);

// Reads the header, and opens it through a slot that the options allow.
Container unlock_input(const Options& options, Input& input, const Credentials& credentials);

}  // namespace counterchain
