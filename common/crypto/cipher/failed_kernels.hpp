#pragma once

#include <string>
#include <vector>

#include "common/base/phrase.hpp"
#include "common/crypto/cipher/cipher.hpp"

// The kernels that this process does without, since they failed their self-test.
namespace counterchain {

// Notes a failure, and returns `passed`. The name is like "vaes of aes-256". For any thread.
bool note_self_test(const std::string& name, bool passed);
std::vector<std::string> failed_kernels();

// Tests it on the first call, and notes a failure.
bool is_sound(const Cipher& cipher, const Kernel& kernel);

std::string failed_kernels_warning(const std::vector<std::string>& names);
// Of those that no earlier call has named.
void warn_of_failed_kernels(const Notify& notify);

}  // namespace counterchain
