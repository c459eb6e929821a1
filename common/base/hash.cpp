#include "common/base/hash.hpp"

#include <algorithm>

#include "common/base/fork_gate.hpp"
#include "common/base/gcrypt.hpp"

namespace counterchain {
namespace {

Digest hash(unsigned flags, const std::vector<ByteView>& parts) {
  // libgcrypt takes a lock whenever it frees memory.
  const ForkGate gate(ForkGate::Kind::inner);
  require_gcrypt();
  std::vector<gcry_buffer_t> buffers;
  buffers.reserve(parts.size());
  // libgcrypt only reads these, but wants them writable and never null.
  std::uint8_t nothing = 0;
  for (const ByteView part : parts) {
    buffers.push_back({.len = part.size(),
                       .data = part.empty() ? &nothing : const_cast<std::uint8_t*>(part.data())});
  }
  Digest digest{};
  check_gcrypt(gcry_md_hash_buffers(GCRY_MD_SHA256, flags, digest.data(), buffers.data(),
                                    static_cast<int>(buffers.size())));
  return digest;
}

}  // namespace

Digest sha256(std::initializer_list<ByteView> parts) { return hash(0, parts); }

Digest hmac_sha256(ByteView key, std::initializer_list<ByteView> parts) {
  std::vector<ByteView> key_and_parts{key};
  key_and_parts.insert(key_and_parts.end(), parts);
  return hash(GCRY_MD_FLAG_HMAC, key_and_parts);
}

Secret hkdf_sha256(ByteView key, ByteView salt, ByteView info, std::size_t size) {
  Digest extracted = hmac_sha256(salt, {key});
  Digest block{};
  Secret out(size);
  std::array<std::uint8_t, 1> counter{};
  for (std::size_t done = 0; done < size; done += block.size()) {
    ++counter[0];
    block = hmac_sha256(extracted, {done == 0 ? ByteView() : block, info, counter});
    copy_bytes(ByteView(block).first(std::min(block.size(), size - done)),
               out.writable().subspan(done));
  }
  wipe(extracted.data(), extracted.size());
  wipe(block.data(), block.size());
  return out;
}

}  // namespace counterchain
