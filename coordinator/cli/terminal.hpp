#pragma once

#include <string>

#include "common/base/secret.hpp"

namespace counterchain {

// Each asks on the terminal, for what the prompt calls it.

Secret ask_passphrase(const std::string& name);
// Asks twice, since a slip would lock the data away.
Secret ask_new_passphrase(const std::string& name);

}  // namespace counterchain
