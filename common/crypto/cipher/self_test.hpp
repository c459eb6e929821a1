#pragma once

#include <string>

#include "common/crypto/cipher/cipher.hpp"

// Each of these says what is wrong, in words for the cipher's author, or nothing if all is well.
namespace counterchain {

// A plug-in is tested in another process, so that it may crash or hang.
std::string find_fault(const Cipher& cipher, const Kernel& kernel);

// Of encrypting the known answer's one block.
std::string fault_in_known_answer(const Cipher& cipher, const Kernel& kernel);

}  // namespace counterchain
