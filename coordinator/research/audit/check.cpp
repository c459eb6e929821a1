#include "coordinator/research/audit/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/hash.hpp"

namespace counterchain::audit {

std::string figure(std::optional<double> value) {
  return value && *value == std::round(*value) ? fmt::format("{}", *value)
                                               : report::number(or_nan(value), 4);
}

Check statistical(Check check) {
  check.grade = grade_of(check.p_value, level);
  return check;
}

SeededKeys::SeededKeys(const Subject& subject, std::string_view purpose, std::size_t index)
    : scheme_(subject.scheme),
      draws_(load_le64(
          sha256({bytes_of(fmt::format("{} {} {}", subject.seed, purpose, index))}).data())) {
  key = draw_bytes(scheme_.cipher().key_size);
  renew_iv();
}

Bytes SeededKeys::draw_bytes(std::size_t size) {
  Bytes bytes(8 * divide_rounding_up(size, 8));
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    store_le64(draws_(), &bytes[at]);
  }
  bytes.resize(size);
  return bytes;
}

// A short IV allows `ccm` a long message, but two must not be equal by chance.
void SeededKeys::renew_iv() {
  const Sizes sizes = scheme_.sizes();
  iv_ = draw_bytes(std::clamp<std::size_t>(7, sizes.least_iv, sizes.most_iv));
}

Bytes SeededKeys::encrypt(ByteView plaintext) const {
  const Bytes message = encrypt_message({scheme_, key, iv_, Padding::zero}, plaintext);
  return copy_of(ByteView(message).subspan(scheme_.sizes().head, plaintext.size()));
}

Picture SeededKeys::encrypt(const Picture& plain) const {
  return std::move(unpacked(encrypt(packed({&plain, 1})), {&plain, 1}).front());
}

std::size_t differing_blocks(ByteView a, ByteView b, std::size_t block_size) {
  std::size_t count = 0;
  for (std::size_t at = 0; at + block_size <= a.size(); at += block_size) {
    count += std::ranges::equal(a.subspan(at, block_size), b.subspan(at, block_size)) ? 0 : 1;
  }
  return count;
}

}  // namespace counterchain::audit
