#pragma once

#include <type_traits>

#include "common/base/secret.hpp"
#include "common/crypto/cipher/cipher.hpp"
#include "common/crypto/cipher/traces.hpp"

namespace counterchain {

// A Kernel's `make`, for a class that is built from a key and any parameters, such as its rounds.
template <typename Implementation>
auto maker_of(auto... parameters) {
  return [=](ByteView key) {
    // In a frame of its own, so that the wipe reaches what the key's set-up leaves there.
    const auto make = [&]() __attribute__((noinline)) {
      return std::make_unique<Implementation>(key, parameters...);
    };
    auto keyed = make();
    wipe_traces();
    return keyed;
  };
}

// Likewise its `key_per_block`.
template <typename Implementation>
KeyPerBlock key_per_block_of(auto... parameters) {
  return [=](Direction direction, ByteView keys, ByteView in, MutableBytes out) {
    constexpr std::size_t key_size = 32;
    for (std::size_t at = 0; !keys.empty(); keys = keys.subspan(key_size)) {
      Implementation keyed(keys.first(key_size), parameters...);
      const std::size_t size = keyed.block_size();
      if (direction == Direction::encrypt) {
        keyed.encrypt_blocks(in.subspan(at, size), out.subspan(at, size));
      } else {
        keyed.decrypt_blocks(in.subspan(at, size), out.subspan(at, size));
      }
      at += size;
    }
  };
}

// The kernel that the others are checked against, so it takes no fast path.
inline Kernel scalar_kernel_from(bool constant_time, decltype(Kernel::make) make,
                                 KeyPerBlock key_per_block = {}) {
  return {.name = scalar_kernel,
          .constant_time = constant_time,
          .make = std::move(make),
          .key_per_block = std::move(key_per_block),
          .own_ghash = false};
}

template <typename Keyed>
class ScalarCipher final : public BlockCipher {
 public:
  explicit ScalarCipher(ByteView key, auto... parameters)
      : BlockCipher(Keyed::block_size), keyed_(key, parameters...) {}
  ~ScalarCipher() override { wipe(&keyed_, sizeof keyed_); }

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    each_block<&Keyed::encrypt>(in, out);
  }
  void decrypt_blocks(ByteView in, MutableBytes out) override {
    each_block<&Keyed::decrypt>(in, out);
  }

 private:
  template <auto Function>
  void each_block(ByteView in, MutableBytes out) {
    copy_bytes(in, out);
    for (std::size_t at = 0; at < in.size(); at += Keyed::block_size) {
      (keyed_.*Function)(out.subspan(at, Keyed::block_size));
    }
  }

  Keyed keyed_;
};

// The `scalar` kernel of a cipher that supplies only its block functions. `Keyed` is made from a
// key and the parameters, and has a `block_size` of 8 or 16, and an `encrypt` and a `decrypt` of
// one block in place.
template <typename Keyed>
Kernel scalar_kernel_of(auto... parameters) {
  static_assert(Keyed::block_size == 8 || Keyed::block_size == max_block_size);
  static_assert(std::is_trivially_destructible_v<Keyed>, "it is wiped as plain bytes");
  return scalar_kernel_from(false, maker_of<ScalarCipher<Keyed>>(parameters...));
}

}  // namespace counterchain
