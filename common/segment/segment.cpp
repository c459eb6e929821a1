#include "common/segment/segment.hpp"

#include "common/base/error.hpp"
#include "common/mode/message.hpp"
#include "common/segment/gmac/gmac.hpp"

namespace counterchain {
namespace {

constexpr std::size_t tag_key_size = 32;
constexpr std::size_t tag_size = sizeof(Tag);

MessageSettings settings_from(const Scheme& scheme, std::string_view kernel, ByteView keys) {
  const std::size_t key_size = scheme.cipher().key_size;
  return {scheme, keys.first(key_size), keys.subspan(key_size, scheme.sizes().sealed_iv),
          Padding::pkcs7, kernel};
}

Tag tag_of(std::string_view kernel, ByteView keys, ByteView sealed) {
  return encrypted_gmac(keys.last(2 * tag_key_size).first(tag_key_size), keys.last(tag_key_size),
                        sealed.first(sealed.size() - tag_size), kernel);
}

void check_keys(const Scheme& scheme, ByteView keys) {
  if (keys.size() != segment_keys_size(scheme)) {
    throw Error(Failure::usage, "the segment's keys do not fit " + scheme.description());
  }
}

}  // namespace

std::size_t segment_keys_size(const Scheme& scheme) {
  return scheme.cipher().key_size + scheme.sizes().sealed_iv + 2 * tag_key_size;
}

std::uint64_t sealed_segment_size(const Scheme& scheme, std::uint64_t plaintext_size) {
  return scheme.message_size(Padding::pkcs7, plaintext_size) + tag_size;
}

void seal_segment(const Scheme& scheme, std::string_view kernel, ByteView keys, ByteView plaintext,
                  MutableBytes sealed) {
  check_keys(scheme, keys);
  if (sealed.size() != sealed_segment_size(scheme, plaintext.size())) {
    throw Error(Failure::usage, "the output does not have the sealed segment's size");
  }
  encrypt_message(settings_from(scheme, kernel, keys), plaintext,
                  sealed.first(sealed.size() - tag_size));
  copy_bytes(tag_of(kernel, keys, sealed), sealed.last(tag_size));
}

bool segment_is_authentic(const Scheme& scheme, std::string_view kernel, ByteView keys,
                          ByteView sealed) {
  check_keys(scheme, keys);
  return sealed.size() >= sealed_segment_size(scheme, 0) &&
         equal_in_constant_time(tag_of(kernel, keys, sealed), sealed.last(tag_size));
}

std::optional<std::size_t> open_segment(const Scheme& scheme, std::string_view kernel,
                                        ByteView keys, ByteView sealed, MutableBytes out) {
  if (!segment_is_authentic(scheme, kernel, keys, sealed)) {
    return std::nullopt;
  }
  return decrypt_message(settings_from(scheme, kernel, keys),
                         sealed.first(sealed.size() - tag_size), out);
}

}  // namespace counterchain
