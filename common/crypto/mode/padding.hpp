#pragma once

#include "common/base/bytes.hpp"

namespace counterchain {

enum class Padding { pkcs7, none, zero };

Padding padding_named(std::string_view name);

// The bytes that follow a plaintext of that size. Throws if `none` leaves part of a block.
Bytes padding_for(Padding padding, std::uint64_t plaintext_size, std::size_t block_size);

// How many bytes to drop from the end of a decrypted body, given at least its last block.
std::size_t padding_in(Padding padding, ByteView body_end, std::size_t block_size);

}  // namespace counterchain
