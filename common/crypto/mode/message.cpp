#include "common/crypto/mode/message.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "common/base/error.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"

namespace counterchain {
namespace {

void require_room(MutableBytes out, std::uint64_t size) {
  if (out.size() < size) {
    throw Error(Failure::usage,
                fmt::format("the output has room for {} bytes, and needs {}", out.size(), size));
  }
}

// The padded block runs apart, so that the rest of the plaintext need not be copied.
class Encryption {
 public:
  explicit Encryption(const MessageToEncrypt& work)
      : work_(work),
        padding_(work.settings.scheme.padding_for(work.settings.padding, work.plaintext.size())),
        body_(body_in(work, padding_.size())),
        keyed_(work.settings.scheme.for_body(body_.size()), work.settings.key,
               work.settings.kernel),
        layout_(keyed_.plan_encryption(work.settings.iv, body_.size())) {}

  void run_unpadded() { keyed_.run_start(Direction::encrypt, layout_, unpadded(), body_); }

  // In its place, for a caller who runs them.
  void add_unpadded_to(std::vector<KeyedChain>& chains) {
    for (const Span& span : spans_at_start(layout_, unpadded(), body_)) {
      chains.push_back({work_.settings.key, span});
    }
  }

  void finish() {
    if (!padding_.empty()) {
      const MutableBytes block = body_.subspan(unpadded().size());
      copy_bytes(work_.plaintext.subspan(unpadded().size()), block);
      copy_bytes(padding_, block.last(padding_.size()));
      const Span last{block, block, layout_.spans.back().state.writable()};
      std::ignore = keyed_.run(Direction::encrypt, {&last, 1});
    }
    copy_bytes(layout_.head, work_.message);
    copy_bytes(keyed_.join(layout_), work_.message.subspan(layout_.head.size() + body_.size()));
  }

 private:
  static MutableBytes body_in(const MessageToEncrypt& work, std::size_t padding_size) {
    const Scheme& scheme = work.settings.scheme;
    require_room(work.message, scheme.message_size(work.settings.padding, work.plaintext.size()));
    return work.message.subspan(scheme.sizes().head, work.plaintext.size() + padding_size);
  }

  ByteView unpadded() const {
    const std::size_t block = work_.settings.scheme.cipher().block_size;
    return work_.plaintext.first(body_.size() - (padding_.empty() ? 0 : block));
  }

  const MessageToEncrypt& work_;
  Bytes padding_;
  MutableBytes body_;
  KeyedScheme keyed_;
  Layout layout_;
};

}  // namespace

void encrypt_message(const MessageSettings& settings, ByteView plaintext, MutableBytes message) {
  const MessageToEncrypt work{settings, plaintext, message};
  Encryption encryption(work);
  encryption.run_unpadded();
  encryption.finish();
}

std::size_t messages_at_once(const Scheme& scheme, const Kernel& kernel) {
  if (!kernel.cbc_with_keys || scheme.mode().run != run_chains) {
    return 1;
  }
  return max_processes /
         (scheme.cut(Direction::encrypt) == Cut::by_process ? scheme.processes() : 1);
}

void encrypt_messages(std::span<const MessageToEncrypt> messages) {
  if (messages.empty()) {
    return;
  }
  const MessageSettings& shared = messages.front().settings;
  const Kernel& kernel = select_kernel(shared.scheme.cipher(), shared.kernel);
  if (messages.size() == 1 || messages_at_once(shared.scheme, kernel) == 1) {
    for (const auto& [settings, plaintext, message] : messages) {
      encrypt_message(settings, plaintext, message);
    }
    return;
  }
  std::deque<Encryption> encryptions;
  std::vector<KeyedChain> chains;
  for (const MessageToEncrypt& work : messages) {
    encryptions.emplace_back(work).add_unpadded_to(chains);
  }
  cbc_encrypt(kernel, chains);
  std::ranges::for_each(encryptions, &Encryption::finish);
}

Bytes encrypt_message(const MessageSettings& settings, ByteView plaintext) {
  Bytes message(settings.scheme.message_size(settings.padding, plaintext.size()));
  encrypt_message(settings, plaintext, message);
  return message;
}

std::size_t decrypt_message(const MessageSettings& settings, ByteView message, MutableBytes out) {
  const Scheme& scheme = settings.scheme;
  const ByteView body = message.subspan(std::min(scheme.sizes().head, message.size()),
                                        scheme.body_size(message.size()));
  require_room(out, body.size());
  KeyedScheme keyed(scheme.for_body(body.size()), settings.key, settings.kernel);
  Layout layout = keyed.plan_unchecked_decryption(
      settings.iv, body.size(), [&](std::uint64_t offset, MutableBytes to) {
        copy_bytes(message.subspan(offset, to.size()), to);
      });
  const Bytes trailer = copy_of(message.last(scheme.sizes().trailer));
  keyed.run_start(Direction::decrypt, layout, body, out);
  keyed.check_tag(layout, trailer);
  return body.size() - scheme.padding_in(settings.padding, out.first(body.size()));
}

Bytes decrypt_message(const MessageSettings& settings, ByteView message) {
  Bytes plaintext(message.size());
  plaintext.resize(decrypt_message(settings, message, plaintext));
  return plaintext;
}

}  // namespace counterchain
