#include <algorithm>
#include <array>

#include "common/base/gcrypt.hpp"
#include "common/mode/ccm.hpp"
#include "common/mode/gathering.hpp"

namespace counterchain {

// `ccm` and `gcm` as the first release has them in its interface and on the wire: one piece, which
// libgcrypt runs and checks.

namespace {

// The state is the tag, the IV's size, and the IV.
constexpr std::size_t tag_size = 16;
constexpr std::size_t most_iv = 13;
constexpr std::size_t state_size = tag_size + 1 + most_iv;

MutableBytes tag_in(MutableBytes state) { return state.first(tag_size); }

ByteView iv_in(ByteView state) {
  return state.subspan(tag_size + 1, std::min<std::size_t>(state[tag_size], most_iv));
}

template <int LibraryMode>
bool run(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  return std::ranges::all_of(spans, [&](const Span& span) {
    const GcryptHandle handle(keyed.cipher.gcrypt_algorithm, LibraryMode, keyed.key);
    const ByteView iv = iv_in(span.state);
    check_gcrypt(gcry_cipher_setiv(handle.get(), iv.data(), iv.size()));
    if (LibraryMode == GCRY_CIPHER_MODE_CCM) {
      std::array<std::uint64_t, 3> lengths{span.in.size(), 0, tag_size};
      check_gcrypt(
          gcry_cipher_ctl(handle.get(), GCRYCTL_SET_CCM_LENGTHS, lengths.data(), sizeof lengths));
    }
    if (direction == Direction::encrypt) {
      handle.encrypt(span.in, span.out);
      check_gcrypt(gcry_cipher_gettag(handle.get(), tag_in(span.state).data(), tag_size));
      return true;
    }
    handle.decrypt(span.in, span.out);
    return gcry_cipher_checktag(handle.get(), tag_in(span.state).data(), tag_size) == 0;
  });
}

template <int LibraryMode>
Layout plan_encryption(const Keyed& /*keyed*/, ByteView iv, unsigned /*processes*/,
                       std::uint64_t body_size) {
  if (LibraryMode == GCRY_CIPHER_MODE_CCM) {
    check_ccm_size(iv, body_size);
  }
  Secret state(state_size);
  state.writable()[tag_size] = static_cast<std::uint8_t>(iv.size());
  copy_bytes(iv, state.writable().subspan(tag_size + 1));
  return {.spans = {{0, body_size, state}}};
}

template <int LibraryMode>
Layout plan_decryption(const Keyed& keyed, ByteView iv, std::uint64_t body_size,
                       const ReadAt& read) {
  Layout layout = plan_encryption<LibraryMode>(keyed, iv, 1, body_size);
  read(body_size, tag_in(layout.spans[0].state.writable()));
  return layout;
}

template <int LibraryMode, std::size_t LeastIv, std::size_t MostIv>
Mode library_mode(std::string_view name) {
  return {.name = name,
          .weakness = {},
          .encryption = Cut::never,
          .decryption = Cut::never,
          .suits = [](const Cipher& cipher) { return cipher.gcrypt_algorithm != 0; },
          .sizes = sizes_with_tag<LeastIv, MostIv, state_size>,
          .run = run<LibraryMode>,
          .plan_encryption = plan_encryption<LibraryMode>,
          .plan_decryption = plan_decryption<LibraryMode>,
          .join =
              [](const Keyed&, const Layout& layout) {
                return copy_of(layout.spans[0].state.view().first(tag_size));
              }};
}

}  // namespace

Mode whole_ccm_mode() { return library_mode<GCRY_CIPHER_MODE_CCM, 7, most_iv>("ccm"); }
Mode whole_gcm_mode() { return library_mode<GCRY_CIPHER_MODE_GCM, 12, 12>("gcm"); }

}  // namespace counterchain
