#include "coordinator/research/audit/distinguisher/witness.hpp"

#include <fmt/core.h>

#include "common/crypto/cipher/block_cipher.hpp"
#include "coordinator/research/report/table.hpp"

namespace counterchain::audit {

std::string BlockBits::hex(std::size_t block_size) const {
  Bytes bytes(max_block_size);
  store_le64(words[0], bytes.data());
  store_le64(words[1], &bytes[8]);
  return to_hex(ByteView(bytes).first(block_size));
}

std::string describe(const Witness& witness, std::size_t block_size) {
  const std::string difference = witness.difference.hex(block_size);
  const std::string mask = witness.mask.hex(block_size);
  if (witness.kind == Witness::Kind::integral) {
    return fmt::format(
        "Over all 2^{} values of the input difference {}, the ciphertexts sum to zero in the "
        "output mask {}: a correlation of 1, on {} fresh keys.",
        witness.difference.count(), difference, mask, witness.samples);
  }
  return fmt::format(
      "The input difference {} gives the output mask {} a correlation of {}, on 2^{} fresh pairs "
      "under fresh keys.",
      difference, mask, report::number(witness.correlation), std::countr_zero(witness.samples));
}

}  // namespace counterchain::audit
