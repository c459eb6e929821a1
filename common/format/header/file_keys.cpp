#include "common/format/header/file_keys.hpp"

#include "common/format/segment/segment.hpp"

namespace counterchain {

Digest header_mac(const Secret& file_key, ByteView header_bytes) {
  const Secret key = hkdf_sha256(file_key.view(), {}, bytes_of("counterchain/1 header"), 32);
  return hmac_sha256(key.view(), {header_bytes});
}

Secret FileKeys::for_segment(const Scheme& scheme, std::uint64_t index, bool last) const {
  std::array<std::uint8_t, 9> position{};
  store_be64(index, position.data());
  position.back() = last ? 1 : 0;
  Bytes info = copy_of(bytes_of("counterchain/1 segment"));
  append(info, position);
  return hkdf_sha256(file_key_.view(), header_mac_, info, segment_keys_size(scheme));
}

}  // namespace counterchain
