#include "common/format/pack/cell.hpp"

#include "common/base/hash.hpp"
#include "common/format/segment/gmac/gmac.hpp"

namespace counterchain {

// AES in the second step could be undone, and would give a holder of the keys any tiny file.
CellPrint print_of(ByteView keys, ByteView content) {
  constexpr std::size_t half = print_keys_size / 2;
  Tag sum = secret_gmac(keys.first(half), content);
  const Digest digest = hmac_sha256(keys.last(half), {sum});
  wipe(sum.data(), sum.size());
  CellPrint print;
  copy_bytes(ByteView(digest).first(print.size()), print);
  return print;
}

}  // namespace counterchain
