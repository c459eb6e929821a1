#include "common/segment/fused/fused.hpp"

#include <algorithm>

#include "common/cipher/aes/x86.hpp"
#include "common/cipher/failed_kernels.hpp"
#include "common/mode/cc.hpp"
#include "common/segment/fused/vaes_vpclmul.hpp"

namespace counterchain::fused {

#ifdef __x86_64__
namespace {

using aes::block_size;

using Block = std::array<std::uint8_t, block_size>;

// A message's processes. A KeyedScheme would allocate for each, which takes a tenth of the time of
// a 64 KiB segment.
class Processes {
 public:
  Processes(const MessageSettings& settings, std::size_t body_size)
      : cipher_(select_kernel(settings.scheme.cipher(), aes::vaes_kernel).make(settings.key)),
        body_size_(body_size) {
    copy_bytes(settings.iv, counter_);
    cc::make_counter(counter_, body_size / block_size, settings.scheme.processes());
    share_ = cc::share_of(counter_, body_size);
    cc::write_ivs(*cipher_, counter_, MutableBytes(ivs_).first(count() * block_size));
  }
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  ~Processes() {
    wipe(counter_.data(), counter_.size());
    wipe(ivs_.data(), ivs_.size());
    aes::wipe_stack<stack_size>();
  }

  aes::ExpandedAes& cipher() { return static_cast<aes::ExpandedAes&>(*cipher_); }
  std::size_t count() const { return cc::process_count(counter_); }
  std::size_t start(std::size_t process) const { return std::min(process * share_, body_size_); }
  MutableBytes iv(std::size_t process) { return {&ivs_[process * block_size], block_size}; }

  Block head() {
    Block head{};
    cipher_->encrypt_blocks(counter_, head);
    return head;
  }

  Block trailer(ByteView body) {
    std::array<std::uint8_t, max_processes * block_size> room{};
    const MutableBytes last_blocks = MutableBytes(room).first(count() * block_size);
    for (std::size_t process = 0; process < count(); ++process) {
      copy_bytes(body.first(start(process + 1)).last(block_size),
                 last_blocks.subspan(process * block_size));
    }
    Block mac = counter_;
    cc::make_mac(*cipher_, mac, last_blocks);
    wipe(room.data(), room.size());
    return mac;
  }

 private:
  std::unique_ptr<BlockCipher> cipher_;
  std::size_t body_size_;
  std::size_t share_ = 0;
  Block counter_{};
  std::array<std::uint8_t, max_processes * block_size> ivs_{};
};

Tag encrypt_untested(const MessageSettings& settings, ByteView k1, ByteView k2, ByteView plaintext,
                     MutableBytes message) {
  const MutableBytes body = message.subspan(block_size, message.size() - 2 * block_size);
  Processes processes(settings, body.size());
  X86Gmac gmac(k1, k2);
  copy_bytes(processes.head(), message);
  gmac.add(message.first(block_size));

  aes::Cursor chains[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::size_t start = processes.start(lane);
    chains[lane] = {&plaintext[start], &body[start], processes.iv(lane).data()};
  }
  encrypt_chains(processes.cipher().encryption(), chains, plaintext.size() / block_size,
                 gmac.state());

  const MutableBytes padded = body.last(block_size);
  const Bytes padding = padding_for(Padding::pkcs7, plaintext.size(), block_size);
  copy_bytes(plaintext.last(block_size - padding.size()), padded);
  copy_bytes(padding, padded.last(padding.size()));
  xor_bytes(padded, processes.iv(lanes - 1), padded);
  processes.cipher().encrypt_blocks(padded, padded);
  copy_bytes(processes.trailer(body), message.last(block_size));
  return gmac.finish(message.last(2 * block_size), message.size());
}

std::optional<Decrypted> decrypt_untested(const MessageSettings& settings, ByteView k1, ByteView k2,
                                          ByteView message, MutableBytes out) {
  const ByteView body = message.subspan(block_size, message.size() - 2 * block_size);
  Processes processes(settings, body.size());
  Block head = processes.head();
  if (!equal_in_constant_time(head, message.first(block_size))) {
    return std::nullopt;
  }
  const bool mac_matches =
      equal_in_constant_time(processes.trailer(body), message.last(block_size));
  X86Gmac gmac(k1, k2);
  gmac.add(head);

  // The body is decrypted as one chain. That adds the block before to each process's first, where
  // its IV belongs.
  for (std::size_t process = 0; process < processes.count(); ++process) {
    const MutableBytes iv = processes.iv(process);
    xor_bytes(iv, message.subspan(processes.start(process)), iv);
  }
  decrypt_chain(processes.cipher().decryption(), {body.data(), out.data(), head.data()},
                body.size() / block_size, gmac.state());
  for (std::size_t process = 0; process < processes.count(); ++process) {
    const MutableBytes first = out.subspan(processes.start(process), block_size);
    xor_bytes(first, processes.iv(process), first);
  }
  return Decrypted{gmac.finish(message.last(block_size), message.size()), mac_matches};
}

bool agrees_with_two_passes() {
  // The shortest whose chains are staggered.
  Bytes plaintext(127 * lanes * block_size + 99);
  std::ranges::generate(plaintext,
                        [n = 0]() mutable { return static_cast<std::uint8_t>(++n % 251); });
  const ByteView key = ByteView(plaintext).first(32);
  const MessageSettings settings{Scheme(), key, key.last(block_size)};
  const Bytes expected = encrypt_message(settings, plaintext);
  Bytes message(expected.size());
  const Tag tag = encrypt_untested(settings, key, key, plaintext, message);
  const MutableBytes body = MutableBytes(message).subspan(block_size);
  return message == expected && tag == encrypted_gmac(key, key, expected, auto_kernel) &&
         decrypt_untested(settings, key, key, message, body) == Decrypted{tag, true} &&
         std::ranges::equal(body.first(plaintext.size()), plaintext);
}

bool runs_on_vaes(const Scheme& scheme, std::string_view kernel) {
  return select_kernel(scheme.cipher(), kernel).name == aes::vaes_kernel;
}

bool applies(const MessageSettings& settings, std::size_t size) {
  const Scheme& scheme = settings.scheme;
  return size >= fewest_blocks * block_size && scheme.mode().name == "cc" &&
         scheme.generator() == nullptr && runs_on_vaes(scheme, settings.kernel) && is_usable();
}

}  // namespace

bool is_usable() {
  static const bool usable = X86Gmac::is_usable() && runs_on_vaes(Scheme(), auto_kernel) &&
                             note_self_test("fused AES and GMAC", agrees_with_two_passes());
  return usable;
}

std::optional<Tag> encrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                           ByteView plaintext, MutableBytes message) {
  if (settings.scheme.processes() != lanes || !applies(settings, plaintext.size())) {
    return std::nullopt;
  }
  return encrypt_untested(settings, k1, k2, plaintext, message);
}

std::optional<Decrypted> decrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                                 ByteView message, MutableBytes out) {
  if (message.size() % block_size != 0 || out.size() + 2 * block_size < message.size() ||
      !applies(settings, message.size())) {
    return std::nullopt;
  }
  return decrypt_untested(settings, k1, k2, message, out);
}
#else
bool is_usable() { return false; }

std::optional<Tag> encrypt(const MessageSettings& /*settings*/, ByteView /*k1*/, ByteView /*k2*/,
                           ByteView /*plaintext*/, MutableBytes /*message*/) {
  return std::nullopt;
}

std::optional<Decrypted> decrypt(const MessageSettings& /*settings*/, ByteView /*k1*/,
                                 ByteView /*k2*/, ByteView /*message*/, MutableBytes /*out*/) {
  return std::nullopt;
}
#endif

}  // namespace counterchain::fused
