#pragma once

#include "common/base/caller.hpp"
#include "common/base/secret.hpp"
#include "common/cipher/cipher.hpp"

namespace counterchain {

// Sealing takes only what is plainly text. Opening takes any typed bytes, since a file may have
// been sealed with some that are not UTF-8.

// From what a user has typed.
Secret passphrase_in_text(const Secret& text, Direction direction, const Caller& caller);
// From the bytes of the file with that name.
Secret passphrase_in_file(const Secret& content, const std::string& path, Direction direction,
                          const Caller& caller);

// Calls it the first time only. It may be empty.
std::function<Secret()> asking_once(std::function<Secret()> ask);

}  // namespace counterchain
