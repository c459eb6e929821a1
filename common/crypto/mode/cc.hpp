#pragma once

#include "common/crypto/cipher/block_cipher.hpp"

// Counter Chain's steps, for the mode and for a kernel that runs the processes itself. None of them
// allocates. `counter` is CT, which a message's head holds encrypted.
namespace counterchain::cc {

// Turns an IV into the counter of a body of that many blocks, with at most so many processes.
void make_counter(MutableBytes iv, std::uint64_t blocks, unsigned processes);

std::uint64_t process_count(ByteView counter);

// The bytes of each process but the last, which may have fewer.
std::uint64_t share_of(ByteView counter, std::uint64_t body_size);

// Fills `ivs` with a block for each process.
void write_ivs(BlockCipher& cipher, ByteView counter, MutableBytes ivs);

// Turns the counter into the MAC of each process's last ciphertext block, and overwrites those.
void make_mac(BlockCipher& cipher, MutableBytes counter, MutableBytes last_blocks);

// Throws the error for a MAC that does not match.
void refuse_unless(bool is_sound);

}  // namespace counterchain::cc
