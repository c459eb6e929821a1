#pragma once

#include <filesystem>
#include <optional>
#include "common/base/caller.hpp"
#include "common/base/secret.hpp"

namespace counterchain {

// Empty if the environment names no place for it.
std::filesystem::path host_key_path();

// What a host that has only public keys opens its own snapshots and records with. It is kept under
// XDG_STATE_HOME, and made there with `makes_it`. If it cannot be had, there is none, and a
// warning.
std::optional<Secret> load_host_key(bool makes_it, const Caller& caller);

}  // namespace counterchain
