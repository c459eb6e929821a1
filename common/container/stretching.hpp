#pragma once

#include "common/base/caller.hpp"
#include "common/container/header.hpp"

namespace counterchain {

// As the installed calls of these names, with the caller's pulse going while Argon2 runs.

std::vector<KeySlot> wrap_file_key(const Secret& file_key, const Credentials& credentials,
                                   const Caller& caller);
Secret unwrap_file_key(const std::vector<KeySlot>& slots, const Credentials& credentials,
                       const Caller& caller);
Container create_container(const Scheme& scheme, std::uint64_t segment_size,
                           const Credentials& credentials, const Caller& caller);
Container unlock(const StoredHeader& stored, const Credentials& credentials, const Caller& caller);

}  // namespace counterchain
