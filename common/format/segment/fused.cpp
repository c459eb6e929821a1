#include "common/format/segment/fused.hpp"

#include <algorithm>

#include "common/base/names.hpp"
#include "common/crypto/cipher/aes/x86.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/traces.hpp"
#include "common/crypto/mode/cc.hpp"

namespace counterchain::fused {

#ifdef __x86_64__
namespace {

using aes::block_size;
using aes::max_lanes;
using aes::OnePass;

using Block = std::array<std::uint8_t, block_size>;

// A message's processes. A KeyedScheme would allocate for each, which takes a tenth of the time of
// a 64 KiB segment.
class Processes {
 public:
  Processes(const Kernel& kernel, const MessageSettings& settings, std::size_t body_size)
      : cipher_(kernel.make(settings.key)),
        expanded_(dynamic_cast<aes::ExpandedAes&>(*cipher_)),
        body_size_(body_size) {
    copy_bytes(settings.iv, counter_);
    cc::make_counter(counter_, body_size / block_size, settings.scheme.processes());
    count_ = cc::process_count(counter_);
    share_ = cc::share_of(counter_, body_size);
    cc::write_ivs(*cipher_, counter_, MutableBytes(ivs_).first(count_ * block_size));
  }
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  ~Processes() {
    wipe(counter_.data(), counter_.size());
    wipe(ivs_.data(), ivs_.size());
    wipe(last_blocks_.data(), last_blocks_.size());
    wipe_traces<OnePass::stack_size>();
  }

  aes::ExpandedAes& cipher() { return expanded_; }
  const OnePass& loops() const { return *expanded_.routines().one_pass; }
  std::size_t count() const { return count_; }
  std::size_t start(std::size_t process) const { return std::min(process * share_, body_size_); }
  MutableBytes iv(std::size_t process) { return {&ivs_[process * block_size], block_size}; }

  Block head() {
    Block head{};
    cipher_->encrypt_blocks(counter_, head);
    return head;
  }

  // A copy of what the MAC covers.
  MutableBytes last_blocks(ByteView body) {
    for (std::size_t process = 0; process < count_; ++process) {
      copy_bytes(body.first(start(process + 1)).last(block_size),
                 MutableBytes(last_blocks_).subspan(process * block_size));
    }
    return MutableBytes(last_blocks_).first(count_ * block_size);
  }

  // The MAC starts from this, and is left in its place.
  MutableBytes counter() { return counter_; }

 private:
  std::unique_ptr<BlockCipher> cipher_;
  aes::ExpandedAes& expanded_;
  std::size_t body_size_;
  std::size_t count_ = 0;
  std::size_t share_ = 0;
  Block counter_{};
  std::array<std::uint8_t, max_processes * block_size> ivs_{};
  std::array<std::uint8_t, max_processes * block_size> last_blocks_{};
};

// All of a segment's work but the loop over its chains.
class Sealer {
 public:
  Sealer(const Kernel& kernel, const Sealing& work)
      : work_(work),
        body_(work.message.subspan(block_size, work.message.size() - 2 * block_size)),
        processes_(kernel, work.settings, body_.size()),
        gmac_(work.k1, work.k2) {
    copy_bytes(processes_.head(), work.message);
    gmac_.add(work.message.first(block_size));
  }

  const OnePass& loops() const { return processes_.loops(); }

  aes::Chains chains() {
    aes::Chains chains{.keys = &processes_.cipher().encryption(), .at = {}, .hash = gmac_.state()};
    for (std::size_t lane = 0; lane < max_lanes; ++lane) {
      const std::size_t start = processes_.start(lane);
      chains.at[lane] = {&work_.plaintext[start], &body_[start], processes_.iv(lane).data()};
    }
    return chains;
  }

  void finish() {
    const MutableBytes padded = body_.last(block_size);
    const Bytes padding = padding_for(Padding::pkcs7, work_.plaintext.size(), block_size);
    copy_bytes(work_.plaintext.last(block_size - padding.size()), padded);
    copy_bytes(padding, padded.last(padding.size()));
    xor_bytes(padded, processes_.iv(max_lanes - 1), padded);
    processes_.cipher().encrypt_blocks(padded, padded);
    cc::make_mac(processes_.cipher(), processes_.counter(), processes_.last_blocks(body_));
    copy_bytes(processes_.counter(), work_.message.last(block_size));
    copy_bytes(gmac_.finish(work_.message.last(2 * block_size), work_.message.size()), work_.tag);
  }

 private:
  const Sealing& work_;
  MutableBytes body_;
  Processes processes_;
  X86Gmac gmac_;
};

// Takes the first, and the second too if it fits beside that. Returns how many it has taken.
//
// Each step of the loop encrypts one block of each chain and, between the AES rounds, hashes the 16
// blocks of an earlier step. GHASH is a sum, so the order is free: a block needs only the power of
// the hash key for its place in the message. On 512 bits the chains fill only four vectors, which
// wait on each round, so a kernel that seals pairs runs a second segment in those waits.
std::size_t encrypt_untested(const Kernel& kernel, std::span<const Sealing> segments) {
  const std::size_t size = segments[0].plaintext.size();
  Sealer first(kernel, segments[0]);
  aes::Chains bodies[2]{first.chains()};
  std::optional<Sealer> second;
  if (segments.size() > 1 && kernel.seals_pairs && segments[1].plaintext.size() == size) {
    bodies[1] = second.emplace(kernel, segments[1]).chains();
  }
  const std::size_t count = second ? 2 : 1;
  first.loops().cc_encrypt(bodies, count, size / block_size);
  if (second) {
    wipe_traces<2 * OnePass::stack_size>();
  }
  first.finish();
  if (second) {
    second->finish();
  }
  return count;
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
  // Counter Chain's own MAC is serial, so the loop makes it a block at a time in its first steps.
  const aes::Mac mac{.keys = &processes.cipher().encryption(),
                     .in = processes.last_blocks(body).data(),
                     .blocks = processes.count(),
                     .state = processes.counter().data()};
  X86Gmac gmac(k1, k2);
  gmac.add(head);

  // The body is decrypted as one chain. That adds the block before to each process's first, where
  // its IV belongs.
  for (std::size_t process = 0; process < processes.count(); ++process) {
    const MutableBytes iv = processes.iv(process);
    xor_bytes(iv, message.subspan(processes.start(process)), iv);
  }
  processes.loops().cbc_decrypt(processes.cipher().decryption(),
                                {body.data(), out.data(), head.data()}, body.size() / block_size,
                                gmac.state(), mac);
  for (std::size_t process = 0; process < processes.count(); ++process) {
    const MutableBytes first = out.subspan(processes.start(process), block_size);
    xor_bytes(first, processes.iv(process), first);
  }
  return Decrypted{gmac.finish(message.last(block_size), message.size()),
                   equal_in_constant_time(processes.counter(), message.last(block_size))};
}

bool agrees_with_two_passes(const Cipher& cipher, const Kernel& kernel) {
  // The shortest whose chains are staggered.
  Bytes plaintext(127 * max_lanes * block_size + 99);
  std::ranges::generate(plaintext,
                        [n = 0]() mutable { return static_cast<std::uint8_t>(++n % 251); });
  const ByteView key = ByteView(plaintext).first(32);
  const MessageSettings settings{Scheme({std::string(cipher.name)}), key.first(cipher.key_size),
                                 key.last(block_size)};
  const Bytes expected = encrypt_message(settings, plaintext);
  const Tag right_tag = encrypted_gmac(key, key, expected);
  // One alone, after a pair if the kernel has a loop for that.
  std::vector<Bytes> messages(kernel.seals_pairs ? 3 : 1);
  std::vector<Tag> tags(messages.size());
  std::vector<Sealing> segments;
  segments.reserve(messages.size());
  for (Bytes& message : messages) {
    message.resize(expected.size());
    segments.push_back({{settings, plaintext, message}, key, key, tags[segments.size()]});
  }
  for (std::span left(segments); !left.empty();) {
    left = left.subspan(encrypt_untested(kernel, left));
  }
  const MutableBytes body = MutableBytes(messages[0]).subspan(block_size);
  return std::ranges::count(messages, expected) == std::ssize(messages) &&
         std::ranges::count(tags, right_tag) == std::ssize(tags) &&
         decrypt_untested(kernel, settings, key, key, messages[0], body) ==
             Decrypted{right_tag, true} &&
         std::ranges::equal(body.first(plaintext.size()), plaintext);
}

// Null where the one pass does not apply. `auto` takes the first kernel that has it, so that none
// ahead of that one can hide it.
const Kernel* kernel_for(const MessageSettings& settings, std::size_t size) {
  const Cipher& cipher = settings.scheme.cipher();
  if (size < OnePass::fewest_blocks * block_size || !settings.scheme.mode().one_pass) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(cipher.kernels, [&](const Kernel& kernel) {
    return (settings.kernel == auto_kernel || same_name(settings.kernel, kernel.name)) &&
           is_usable(cipher, kernel);
  });
  return found == cipher.kernels.end() ? nullptr : &*found;
}

}  // namespace

bool is_usable(const Cipher& cipher, const Kernel& kernel) {
  return kernel.one_pass && is_sound(cipher, kernel) && X86Gmac::is_usable() &&
         passes_self_test(&kernel, kernel.name, "cc in one pass",
                          [&] { return agrees_with_two_passes(cipher, kernel); });
}

std::size_t encrypt(std::span<const Sealing> segments) {
  const Sealing& first = segments.front();
  const Kernel* kernel = kernel_for(first.settings, first.plaintext.size());
  return kernel == nullptr || first.settings.scheme.processes() != max_lanes
             ? 0
             : encrypt_untested(*kernel, segments);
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
bool is_usable(const Cipher& /*cipher*/, const Kernel& /*kernel*/) { return false; }

std::size_t encrypt(std::span<const Sealing> /*segments*/) { return 0; }

std::optional<Decrypted> decrypt(const MessageSettings& /*settings*/, ByteView /*k1*/,
                                 ByteView /*k2*/, ByteView /*message*/, MutableBytes /*out*/) {
  return std::nullopt;
}
#endif

}  // namespace counterchain::fused
