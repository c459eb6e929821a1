#include "common/crypto/cipher/des/schedule.hpp"

namespace counterchain::des_family {
namespace {

// Rotates each of the two 28-bit registers, C and D, left by one bit.
std::uint64_t rotate_registers(std::uint64_t both) {
  constexpr std::uint64_t last_bits = std::uint64_t{1} << 28 | 1;
  return (both << 1 & ~last_bits) | (both >> 27 & last_bits);
}

void schedule_pass(std::uint64_t key, std::span<std::uint64_t> round_keys) {
  std::uint64_t registers = choose_bits(key, 64, permuted_choice_1);
  for (std::size_t round = 0; round < round_keys.size(); ++round) {
    for (unsigned turn = 0; turn < key_rotations[round]; ++turn) {
      registers = rotate_registers(registers);
    }
    round_keys[round] = choose_bits(registers, permuted_choice_1.size(), permuted_choice_2);
  }
}

}  // namespace

Schedule schedule_keys(ByteView key, std::size_t rounds) {
  const std::size_t passes = key.size() / block_bytes;
  Schedule keys(passes * rounds);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const auto round_keys = keys.all().subspan(pass * rounds, rounds);
    schedule_pass(load_be64(&key[pass * block_bytes]), round_keys);
    if (passes == 3 && pass == 1) {
      std::ranges::reverse(round_keys);
    }
  }
  return keys;
}

}  // namespace counterchain::des_family
