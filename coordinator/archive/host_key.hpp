#pragma once

#include <optional>
#include "common/base/caller.hpp"
#include "common/base/secret.hpp"

namespace counterchain {

// Under XDG_STATE_HOME.
inline constexpr std::string_view host_key_name = "counterchain/host.key";

// What a host that has only public keys opens its own snapshots and records with. It is kept under
// XDG_STATE_HOME, and made there with `makes_it`. If it cannot be had, there is none, and a
// warning.
std::optional<Secret> load_host_key(bool makes_it, const Caller& caller);

}  // namespace counterchain
