#include "common/crypto/mode/message.hpp"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

void encrypt_message(const MessageSettings& settings, ByteView plaintext, MutableBytes message) {
  const Scheme& scheme = settings.scheme;
  require_room(message, scheme.message_size(settings.padding, plaintext.size()));
  const Bytes padding = scheme.padding_for(settings.padding, plaintext.size());
  const MutableBytes body = message.subspan(scheme.sizes().head, plaintext.size() + padding.size());
  KeyedScheme keyed(scheme.for_body(body.size()), settings.key, settings.kernel);
  Layout layout = keyed.plan_encryption(settings.iv, body.size());

  // The padded block runs apart, so that the rest of the plaintext need not be copied.
  const std::size_t unpadded = body.size() - (padding.empty() ? 0 : scheme.cipher().block_size);
  keyed.run_start(Direction::encrypt, layout, plaintext.first(unpadded), body);
  if (!padding.empty()) {
    const MutableBytes block = body.subspan(unpadded);
    copy_bytes(plaintext.subspan(unpadded), block);
    copy_bytes(padding, block.last(padding.size()));
    const Span last{block, block, layout.spans.back().state.writable()};
    std::ignore = keyed.run(Direction::encrypt, {&last, 1});
  }
  copy_bytes(layout.head, message);
  copy_bytes(keyed.join(layout), message.subspan(layout.head.size() + body.size()));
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
