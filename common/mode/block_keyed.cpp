#include "common/mode/block_keyed.hpp"

#include <algorithm>

namespace counterchain {
namespace {

constexpr std::size_t keys_at_once = 256;

}  // namespace

BlockKeyed::BlockKeyed(const Cipher& cipher, const Kernel& kernel, const Generator& generator,
                       ByteView key, MutableBytes state)
    : BlockCipher(cipher.block_size),
      kernel_(kernel),
      generator_(generator),
      key_(key),
      state_(state),
      keys_(keys_at_once * block_key_size) {}

void BlockKeyed::encrypt_blocks(ByteView in, MutableBytes out) {
  process(Direction::encrypt, in, out);
}

void BlockKeyed::decrypt_blocks(ByteView in, MutableBytes out) {
  process(Direction::decrypt, in, out);
}

void BlockKeyed::skip(std::uint64_t size) {
  for (std::uint64_t done = 0; done < size; done += keys_at_once * block_size()) {
    next_keys(size - done);
  }
}

void BlockKeyed::process(Direction direction, ByteView in, MutableBytes out) {
  for (std::size_t done = 0; done < in.size(); done += keys_at_once * block_size()) {
    const ByteView keys = next_keys(in.size() - done);
    const std::size_t size = keys.size() / block_key_size * block_size();
    kernel_.key_per_block(direction, keys, in.subspan(done, size), out.subspan(done, size));
  }
}

ByteView BlockKeyed::next_keys(std::uint64_t bytes_left) {
  const std::size_t count = std::min(keys_at_once, divide_rounding_up(bytes_left, block_size()));
  const MutableBytes keys = keys_.writable().first(count * block_key_size);
  generator_.generate(key_, state_, keys);
  return keys;
}

}  // namespace counterchain
