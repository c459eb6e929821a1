#include "common/task/receipt.hpp"

#include "common/base/hash.hpp"
#include "common/segment/gmac/gmac.hpp"

namespace counterchain {

Bytes receipt_for(ByteView output, const Secret& key, std::string_view kernel) {
  constexpr std::size_t half = receipt_key_size / 2;
  return key.empty() ? copy_of(sha256({output}))
                     : copy_of(encrypted_gmac(key.view().first(half), key.view().last(half), output,
                                              kernel));
}

bool is_keyed(ByteView receipt) { return receipt.size() == sizeof(Tag); }

}  // namespace counterchain
