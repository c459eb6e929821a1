#include "common/crypto/mode/gcm_one_pass.hpp"

#include <numeric>

#include "common/crypto/cipher/aes/x86.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/traces.hpp"

namespace counterchain::gcm {
namespace {

using aes::block_size;
using aes::OnePass;

void run([[maybe_unused]] BlockCipher& keyed, [[maybe_unused]] Direction direction,
         [[maybe_unused]] const Span& span, [[maybe_unused]] Ghash hash) {
#ifdef __x86_64__
  const auto& cipher = dynamic_cast<const aes::ExpandedAes&>(keyed);
  cipher.routines().one_pass->ctr_xor(
      cipher.encryption(), {span.in.data(), span.out.data(), span.state.data()},
      span.in.size() / block_size, hash,
      direction == Direction::encrypt ? aes::Way::encrypt : aes::Way::decrypt);
  wipe_traces<OnePass::stack_size>();
#endif
}

bool agrees_with_two_passes(const Cipher& cipher, const Kernel& kernel) {
  // The data, the counter, the hash's key and its value.
  Bytes ours((OnePass::fewest_blocks + 6) * block_size);
  std::iota(ours.begin(), ours.end(), 0);
  Bytes right = ours;
  const auto keyed = kernel.make(ByteView(ours).first(cipher.key_size));
  const auto span_in = [](MutableBytes all) {
    const MutableBytes data = all.first(all.size() - 3 * block_size);
    return Span{data, data, all.subspan(data.size(), block_size)};
  };
  const auto hash_in = [](MutableBytes all) {
    return Ghash{all.last(2 * block_size).data(), all.last(block_size).data()};
  };
  run(*keyed, Direction::encrypt, span_in(ours), hash_in(ours));
  keyed->ctr_xor(span_in(right));
  add_with_kernel(hash_in(right), span_in(right).out);
  return ours == right;
}

}  // namespace

bool has_one_pass(const Cipher& cipher, const Kernel& kernel) {
  return kernel.one_pass && kernel_is_usable() &&
         passes_self_test(&kernel, kernel.name, "GCM in one pass",
                          [&] { return agrees_with_two_passes(cipher, kernel); });
}

std::size_t run_in_one_pass(const Keyed& keyed, Direction direction, const Span& span,
                            Share& share) {
  const std::size_t size = span.in.size() / block_size * block_size;
  if (size < OnePass::fewest_blocks * block_size || keyed.kernel == nullptr ||
      !has_one_pass(keyed.cipher, *keyed.kernel)) {
    return 0;
  }
  const std::optional<Ghash> hash = share.lend(size);
  if (hash) {
    run(keyed.blocks, direction, {span.in.first(size), span.out.first(size), span.state}, *hash);
  }
  return hash ? size : 0;
}

}  // namespace counterchain::gcm
