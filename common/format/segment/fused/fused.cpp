#include "common/format/segment/fused/fused.hpp"

#include <algorithm>

#include "common/base/names.hpp"
#include "common/crypto/cipher/aes/x86.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/mode/cc.hpp"
#include "common/format/segment/fused/vaes_vpclmul.hpp"

namespace counterchain::fused {

#ifdef __x86_64__
namespace {

using aes::block_size;

using Block = std::array<std::uint8_t, block_size>;

// A message's processes. A KeyedScheme would allocate for each, which takes a tenth of the time of
// a 64 KiB segment.
class Processes {
 public:
  Processes(const Kernel& kernel, const MessageSettings& settings, std::size_t body_size)
      : cipher_(kernel.make(settings.key)), body_size_(body_size) {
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

  aes::ExpandedAes& cipher() { return dynamic_cast<aes::ExpandedAes&>(*cipher_); }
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

Tag encrypt_untested(const Kernel& kernel, const MessageSettings& settings, ByteView k1,
                     ByteView k2, ByteView plaintext, MutableBytes message) {
  const MutableBytes body = message.subspan(block_size, message.size() - 2 * block_size);
  Processes processes(kernel, settings, body.size());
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

std::optional<Decrypted> decrypt_untested(const Kernel& kernel, const MessageSettings& settings,
                                          ByteView k1, ByteView k2, ByteView message,
                                          MutableBytes out) {
  const ByteView body = message.subspan(block_size, message.size() - 2 * block_size);
  Processes processes(kernel, settings, body.size());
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

bool agrees_with_two_passes(const Kernel& kernel) {
  // The shortest whose chains are staggered.
  Bytes plaintext(127 * lanes * block_size + 99);
  std::ranges::generate(plaintext,
                        [n = 0]() mutable { return static_cast<std::uint8_t>(++n % 251); });
  const ByteView key = ByteView(plaintext).first(32);
  const MessageSettings settings{Scheme(), key, key.last(block_size)};
  const Bytes expected = encrypt_message(settings, plaintext);
  Bytes message(expected.size());
  const Tag tag = encrypt_untested(kernel, settings, key, key, plaintext, message);
  const MutableBytes body = MutableBytes(message).subspan(block_size);
  return message == expected && tag == encrypted_gmac(key, key, expected) &&
         decrypt_untested(kernel, settings, key, key, message, body) == Decrypted{tag, true} &&
         std::ranges::equal(body.first(plaintext.size()), plaintext);
}

// `auto` takes the first that declares it, so that no kernel ahead of that one can hide it.
const Kernel* kernel_with_one_pass(const Cipher& cipher, std::string_view wanted) {
  const auto found = std::ranges::find_if(cipher.kernels, [&](const Kernel& kernel) {
    return kernel.one_pass && (wanted == auto_kernel || same_name(wanted, kernel.name)) &&
           is_sound(cipher, kernel);
  });
  return found == cipher.kernels.end() ? nullptr : &*found;
}

// Null where the one pass does not apply.
const Kernel* kernel_for(const MessageSettings& settings, std::size_t size) {
  if (size < fewest_blocks * block_size || !settings.scheme.mode().one_pass) {
    return nullptr;
  }
  const Kernel* kernel = kernel_with_one_pass(settings.scheme.cipher(), settings.kernel);
  return kernel != nullptr && is_usable() ? kernel : nullptr;
}

}  // namespace

bool is_usable() {
  static const Kernel* const kernel = kernel_with_one_pass(Scheme().cipher(), auto_kernel);
  static const bool usable = kernel != nullptr && X86Gmac::is_usable() &&
                             note_self_test("fused AES and GMAC", agrees_with_two_passes(*kernel));
  return usable;
}

std::optional<Tag> encrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                           ByteView plaintext, MutableBytes message) {
  const Kernel* kernel = kernel_for(settings, plaintext.size());
  if (kernel == nullptr || settings.scheme.processes() != lanes) {
    return std::nullopt;
  }
  return encrypt_untested(*kernel, settings, k1, k2, plaintext, message);
}

std::optional<Decrypted> decrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                                 ByteView message, MutableBytes out) {
  const Kernel* kernel = kernel_for(settings, message.size());
  if (kernel == nullptr || message.size() % block_size != 0 ||
      out.size() + 2 * block_size < message.size()) {
    return std::nullopt;
  }
  return decrypt_untested(*kernel, settings, k1, k2, message, out);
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
