#pragma once

#include <type_traits>

#include "common/base/secret.hpp"
#include "common/cipher/cipher.hpp"

namespace counterchain {

template <typename Keyed>
class ScalarCipher final : public BlockCipher {
 public:
  explicit ScalarCipher(ByteView key) : BlockCipher(Keyed::block_size), keyed_(key) {}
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
// key, and has a `block_size` of 8 or 16, and an `encrypt` and a `decrypt` of one block in place.
template <typename Keyed>
Kernel scalar_kernel_of() {
  static_assert(Keyed::block_size == 8 || Keyed::block_size == max_block_size);
  static_assert(std::is_trivially_destructible_v<Keyed>, "it is wiped as plain bytes");
  return {.name = scalar_kernel,
          .make = [](ByteView key) { return std::make_unique<ScalarCipher<Keyed>>(key); }};
}

}  // namespace counterchain
