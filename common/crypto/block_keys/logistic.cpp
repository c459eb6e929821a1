#include "common/crypto/block_keys/logistic.hpp"

namespace counterchain {
namespace {

// The top 53 bits of one half (0 or 1) of the key folded to 16 bytes.
std::uint64_t folded_half(ByteView key, std::size_t half) {
  return (load_be64(&key[8 * half]) ^ load_be64(&key[16 + 8 * half])) >> 11;
}

double fraction(std::uint64_t bits) { return static_cast<double>(bits) * 0x1p-53; }

void store_x(double x, MutableBytes state) {
  store_le64(std::bit_cast<std::uint64_t>(x), state.data());
}

// No key leads outside [0, 1], where the map diverges and its bytes would be undefined.
double load_x(ByteView state) {
  const auto x = std::bit_cast<double>(load_le64(state.data()));
  return x >= 0 && x <= 1 ? x : 0.5;
}

Secret start(ByteView key) {
  Secret state(sizeof(double));
  store_x(fraction(folded_half(key, 0) | 1), state.writable());
  return state;
}

void generate(ByteView key, MutableBytes state, MutableBytes keys) {
  const double r = 3.99 + 0.01 * fraction(folded_half(key, 1));
  store_x(logistic_bytes(load_x(state), r, keys), state);
}

}  // namespace

double logistic_bytes(double x, double r, MutableBytes out) {
  for (std::uint8_t& byte : out) {
    x = (r * x) * (1 - x);
    byte = static_cast<std::uint8_t>(static_cast<std::int64_t>(x * 1e16));
  }
  return x;
}

Generator logistic() {
  return {.name = "logistic",
          .weakness = "it folds the 256-bit key into two doubles, and its keys can repeat",
          .state_size = sizeof(double),
          .start = start,
          .generate = generate};
}

}  // namespace counterchain
