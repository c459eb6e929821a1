#pragma once

#include <string>
#include <vector>

#include "common/base/phrase.hpp"
#include "common/crypto/cipher/cipher.hpp"

// The kernels that this process does without, since they failed their self-test.
namespace counterchain {

// Runs the test on the first call with that subject and work, and notes a failure. The two
// names are like "vaes" of "aes-256". For any thread.
bool passes_self_test(const void* subject, std::string_view kernel, std::string_view work,
                      const std::function<bool()>& test);
std::vector<std::string> failed_kernels();

// Tests it on the first call, and notes a failure. Empty if it passes.
std::string fault_of(const Cipher& cipher, const Kernel& kernel);
inline bool is_sound(const Cipher& cipher, const Kernel& kernel) {
  return fault_of(cipher, kernel).empty();
}
// Why none of its kernels can be used, or nothing.
std::string fault_of(const Cipher& cipher);

std::string failed_kernels_warning(const std::vector<std::string>& names);
// Of those that no earlier call has named.
void warn_of_failed_kernels(const Notify& notify);

}  // namespace counterchain
