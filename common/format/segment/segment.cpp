#include "common/format/segment/segment.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/crypto/mode/cc.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"
#include "common/crypto/mode/message.hpp"
#include "common/format/segment/fused.hpp"
#include "common/format/segment/gmac/gmac.hpp"
#include "common/format/segment/partial.hpp"

namespace counterchain {
namespace {

constexpr std::size_t tag_key_size = 32;
constexpr std::size_t tag_size = sizeof(Tag);

MessageSettings settings_from(const Scheme& scheme, std::string_view kernel, ByteView keys) {
  const std::size_t key_size = scheme.cipher().key_size;
  return {scheme, keys.first(key_size), keys.subspan(key_size, scheme.sizes().sealed_iv),
          Padding::pkcs7, kernel};
}

ByteView k1_in(ByteView keys) { return keys.last(2 * tag_key_size).first(tag_key_size); }
ByteView k2_in(ByteView keys) { return keys.last(tag_key_size); }

Tag tag_of(const Scheme& scheme, std::string_view kernel, ByteView keys, ByteView sealed) {
  const bool own_ghash = kernel == auto_kernel || select_kernel(scheme.cipher(), kernel).own_ghash;
  return (own_ghash ? encrypted_gmac : library_gmac)(k1_in(keys), k2_in(keys),
                                                     sealed.first(sealed.size() - tag_size));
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

void seal_segments(const Scheme& scheme, std::string_view kernel,
                   std::span<const SegmentToSeal> segments) {
  std::vector<fused::Sealing> all;
  all.reserve(segments.size());
  for (const auto& [keys, plaintext, sealed] : segments) {
    check_keys(scheme, keys);
    if (sealed.size() != sealed_segment_size(scheme, plaintext.size())) {
      throw Error(Failure::usage, "the output does not have the sealed segment's size");
    }
    all.push_back(
        {{settings_from(scheme, kernel, keys), plaintext, sealed.first(sealed.size() - tag_size)},
         k1_in(keys),
         k2_in(keys),
         sealed.last(tag_size)});
  }
  std::span left(all);
  for (std::size_t taken = 1; taken != 0 && !left.empty(); left = left.subspan(taken)) {
    taken = fused::encrypt(left);
  }
  encrypt_messages(std::vector<MessageToEncrypt>(left.begin(), left.end()));
  for (const auto& [keys, plaintext, sealed] : segments.last(left.size())) {
    copy_bytes(tag_of(scheme, kernel, keys, sealed), sealed.last(tag_size));
  }
}

void seal_segment(const Scheme& scheme, std::string_view kernel, ByteView keys, ByteView plaintext,
                  MutableBytes sealed) {
  seal_segments(scheme, kernel, std::array{SegmentToSeal{keys, plaintext, sealed}});
}

std::size_t segments_at_once(const Scheme& scheme, std::string_view kernel) {
  const std::vector<Kernel>& kernels = scheme.cipher().kernels;
  const auto named = std::ranges::find_if(
      kernels, [&](const Kernel& each) { return same_name(each.name, kernel); });
  const Kernel& chosen = named == kernels.end() ? kernels.front() : *named;
  return chosen.seals_pairs && scheme.mode().one_pass && scheme.processes() == max_processes
             ? 2
             : messages_at_once(scheme, chosen);
}

bool segment_is_authentic(const Scheme& scheme, std::string_view kernel, ByteView keys,
                          ByteView sealed) {
  check_keys(scheme, keys);
  return sealed.size() >= sealed_segment_size(scheme, 0) &&
         equal_in_constant_time(tag_of(scheme, kernel, keys, sealed), sealed.last(tag_size));
}

std::optional<std::size_t> open_segment(const Scheme& scheme, std::string_view kernel,
                                        ByteView keys, ByteView sealed, MutableBytes out) {
  if (!segment_is_authentic(scheme, kernel, keys, sealed)) {
    return std::nullopt;
  }
  return decrypt_message(settings_from(scheme, kernel, keys),
                         sealed.first(sealed.size() - tag_size), out);
}

std::optional<std::size_t> open_segment_in_scratch(const Scheme& scheme, std::string_view kernel,
                                                   ByteView keys, ByteView sealed,
                                                   MutableBytes out) {
  check_keys(scheme, keys);
  const ByteView message = sealed.first(sealed.size() - std::min(sealed.size(), tag_size));
  // Until the tag has matched, even an exception must leave no plaintext.
  const auto wipe_out = [](MutableBytes* bytes) { wipe(bytes->data(), bytes->size()); };
  std::unique_ptr<MutableBytes, decltype(wipe_out)> unproven(&out);

  std::optional<std::size_t> size;
  const auto decrypted =
      fused::decrypt(settings_from(scheme, kernel, keys), k1_in(keys), k2_in(keys), message, out);
  if (!decrypted) {
    size = open_segment(scheme, kernel, keys, sealed, out);
  } else if (equal_in_constant_time(decrypted->tag, sealed.last(tag_size))) {
    cc::refuse_unless(decrypted->mac_matches);
    const ByteView body = out.first(scheme.body_size(message.size()));
    size = body.size() - scheme.padding_in(Padding::pkcs7, body);
  }
  if (size) {
    std::ignore = unproven.release();
  }
  return size;
}

std::uint64_t least_plaintext_size(const Scheme& scheme, std::uint64_t sealed_size) {
  return sealed_size - std::min(sealed_size, sealed_segment_size(scheme, 0));
}

void seal_start(const Scheme& scheme, std::string_view kernel, ByteView keys,
                std::uint64_t plaintext_size, const ReadAt& read_plaintext, MutableBytes out) {
  check_keys(scheme, keys);
  const MessageSettings settings = settings_from(scheme, kernel, keys);
  KeyedScheme keyed(scheme, settings.key, kernel);
  Layout layout = keyed.plan_encryption(
      settings.iv, plaintext_size + scheme.padding_for(settings.padding, plaintext_size).size());
  const std::size_t head = std::min(layout.head.size(), out.size());
  const std::size_t block = scheme.cipher().block_size;
  Bytes body(divide_rounding_up(out.size() - head, block) * block);
  read_plaintext(0, body);
  keyed.run_start(Direction::encrypt, layout, body, body);
  copy_bytes(ByteView(layout.head).first(head), out);
  copy_bytes(ByteView(body).first(out.size() - head), out.subspan(head));
}

bool starts_as_segment(const Scheme& scheme, ByteView keys, ByteView stored) {
  if (scheme.cut(Direction::encrypt) != Cut::by_process || stored.size() < scheme.sizes().head) {
    return false;
  }
  const MessageSettings settings = settings_from(scheme, auto_kernel, keys);
  KeyedScheme keyed(scheme, settings.key);
  // The counter holds the number of processes, which is less in a short message.
  for (std::size_t blocks = 1; blocks <= scheme.processes(); ++blocks) {
    const Bytes head = keyed.plan_encryption(settings.iv, blocks * scheme.cipher().block_size).head;
    if (equal_in_constant_time(head, stored.first(head.size()))) {
      return true;
    }
  }
  return false;
}

std::optional<std::size_t> find_segment_end(const Scheme& scheme, ByteView keys, ByteView stored) {
  check_keys(scheme, keys);
  if (scheme.cut(Direction::encrypt) == Cut::by_process &&
      !starts_as_segment(scheme, keys, stored)) {
    return std::nullopt;
  }
  const std::optional<std::size_t> size = find_tagged_prefix(k1_in(keys), k2_in(keys), stored);
  return size ? std::optional(*size + tag_size) : std::nullopt;
}

}  // namespace counterchain
