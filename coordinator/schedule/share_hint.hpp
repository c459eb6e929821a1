#pragma once

#include <string>

namespace counterchain {

// What to do about a worker's complaint of a shared file, or nothing. It goes by the words, which
// are all that a worker sends.
std::string share_hint(std::string_view cause, bool workers_are_own);

}  // namespace counterchain
