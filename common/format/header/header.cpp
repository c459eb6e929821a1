#include "common/format/header/header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/format/header/keyed_header.hpp"
#include "proto/header.pb.h"

namespace counterchain {
namespace {

// As in PNG, the odd bytes show whether a transfer has treated the file as text.
constexpr std::string_view magic =
    "\x89"
    "CCH\r\n\x1a\n";
// The magic, then the version and the message's size, 32 bits each.
constexpr std::size_t prefix_size = magic.size() + 8;
constexpr std::size_t max_message_size = 64 * kibibyte;
// Tells a damaged header from a wrong key, which the HMAC alone cannot.
constexpr std::size_t checksum_size = 8;
constexpr std::size_t suffix_size = sizeof(Digest) + checksum_size;

Bytes checksum_of(ByteView bytes) {
  const Digest digest = sha256({bytes});
  return {digest.begin(), digest.begin() + checksum_size};
}

Error not_ours(std::string_view start, const std::string& name) {
  if (start.empty()) {
    return {Failure::damaged, name + " is empty, so it is not a sealed file"};
  }
  if (start.starts_with("age-encryption") || start.starts_with("-----BEGIN AGE")) {
    return {Failure::damaged, name + " is an age file, not a sealed file", "open it with `age -d`"};
  }
  if (start.starts_with("Salted__") || start.starts_with("U2FsdGVkX1")) {
    return {Failure::damaged, name + " is an OpenSSL file, not a sealed file",
            "open it with `openssl enc -d`"};
  }
  if (start.substr(0, 8).find("CCH") != std::string_view::npos) {
    return {Failure::damaged, name + " starts like a sealed file, but is damaged",
            "a transfer in text mode does this; copy it again in binary mode"};
  }
  return {Failure::damaged,
          name + " is not a sealed file, or its start is damaged",
          {"a raw message needs {}, with its scheme and key", Subcommand{"decrypt", {{"raw"}}}}};
}

bool names_are_text(const proto::Header& in) {
  const auto is_text = [](const std::string& name) { return is_utf8(bytes_of(name)); };
  return is_text(in.cipher()) && is_text(in.mode()) && is_text(in.block_keys()) &&
         std::ranges::all_of(in.slots(), is_text, &proto::KeySlot::kind);
}

Header header_from(const proto::Header& in) {
  Header header{
      {printable(in.cipher()), printable(in.mode()), printable(in.block_keys()), in.processes()},
      in.segment_size(),
      {},
      printable(in.purpose()),
      copy_of(bytes_of(in.nonce()))};
  for (const std::string& label : in.made_for()) {
    header.made_for.push_back(copy_of(bytes_of(label)));
  }
  for (const proto::KeySlot& slot : in.slots()) {
    header.slots.push_back({slot.kind(),
                            copy_of(bytes_of(slot.wrapped_key())),
                            copy_of(bytes_of(slot.fingerprint())),
                            copy_of(bytes_of(slot.salt())),
                            {slot.memory_kib(), slot.passes()}});
  }
  return header;
}

Scheme scheme_of(const Header& header) {
  try {
    const Scheme scheme(header.scheme);
    scheme.check_for_sealed_files();
    return scheme;
  } catch (const Error& error) {
    throw Error(Failure::usage,
                fmt::format("this version cannot run the file's scheme: {}", error.what()),
                "open it with the version that sealed it, or a later one");
  }
}

Container container_under(const StoredHeader& stored, const Secret& file_key) {
  const Digest mac =
      header_mac(file_key, ByteView(stored.bytes).first(stored.bytes.size() - suffix_size));
  if (!equal_in_constant_time(mac, mac_in_header(stored.bytes))) {
    throw Error(Failure::damaged, "the header fails authentication: it was changed after sealing");
  }
  return {scheme_of(stored.header), stored.header.segment_size, stored.bytes,
          FileKeys(file_key, mac)};
}

}  // namespace

Digest mac_in_header(ByteView header_bytes) {
  Digest mac{};
  copy_bytes(header_bytes.last(suffix_size).first(mac.size()), mac);
  return mac;
}

bool starts_with_header(ByteView start, const Digest& mac) {
  if (start.size() < prefix_size) {
    return false;
  }
  const std::size_t size =
      prefix_size + (load_be64(&start[magic.size()]) & 0xffff'ffff) + suffix_size;
  return size <= start.size() && mac_in_header(start.first(size)) == mac &&
         std::ranges::equal(checksum_of(start.first(size - checksum_size)),
                            start.first(size).last(checksum_size));
}

void check_segment_size(std::uint64_t size) {
  if (size < min_segment_size || size > max_segment_size || size % max_block_size != 0) {
    throw Error(Failure::usage,
                fmt::format("a segment size of {} bytes is outside the limits", size),
                fmt::format("it must be a multiple of {} from {} to {}", max_block_size,
                            min_segment_size, max_segment_size));
  }
}

Bytes encode_header(const Header& header, const Secret& file_key) {
  proto::Header out;
  out.set_cipher(header.scheme.cipher);
  out.set_mode(header.scheme.mode);
  out.set_block_keys(header.scheme.block_keys);
  out.set_processes(header.scheme.processes);
  out.set_segment_size(static_cast<std::uint32_t>(header.segment_size));
  out.set_purpose(header.purpose);
  out.set_nonce(std::string(text_of(header.nonce)));
  for (const Bytes& label : header.made_for) {
    out.add_made_for(std::string(text_of(label)));
  }
  for (const KeySlot& slot : header.slots) {
    proto::KeySlot& added = *out.add_slots();
    added.set_kind(slot.kind);
    added.set_wrapped_key(std::string(text_of(slot.wrapped_key)));
    added.set_fingerprint(std::string(text_of(slot.fingerprint)));
    added.set_salt(std::string(text_of(slot.salt)));
    added.set_memory_kib(slot.cost.memory_kib);
    added.set_passes(slot.cost.passes);
  }
  const std::string message = out.SerializeAsString();

  Bytes bytes(prefix_size);
  copy_bytes(bytes_of(magic), bytes);
  store_be64(std::uint64_t{format_version} << 32 | message.size(), &bytes[magic.size()]);
  append(bytes, bytes_of(message));
  append(bytes, header_mac(file_key, bytes));
  append(bytes, checksum_of(bytes));
  return bytes;
}

Container create_container(const Scheme& scheme, std::uint64_t segment_size,
                           const Credentials& credentials, const Caller& caller) {
  scheme.check_for_sealed_files();
  check_segment_size(segment_size);
  const auto [bytes, file_key] = create_header({scheme.names(), segment_size}, credentials, caller);
  return {scheme, segment_size, bytes, FileKeys(file_key, mac_in_header(bytes))};
}

StoredHeader read_header(const std::function<std::size_t(MutableBytes)>& read,
                         const std::string& name) {
  const auto refuse_if = [&](bool bad, std::string_view problem) {
    if (bad) {
      throw Error(Failure::damaged, fmt::format("the header of {} is {}", name, problem));
    }
  };
  Bytes bytes(prefix_size);
  const std::string_view start = text_of(bytes).substr(0, read(bytes));
  if (start.empty() || !magic.starts_with(start.substr(0, magic.size()))) {
    throw not_ours(start, name);
  }
  refuse_if(start.size() < prefix_size, "cut short");
  const std::uint64_t version = load_be64(&bytes[magic.size()]) >> 32;
  const std::uint64_t size = load_be64(&bytes[magic.size()]) & 0xffff'ffff;
  if (version > format_version) {
    throw Error(Failure::damaged,
                fmt::format("{} claims format version {}, and this program reads up to {}", name,
                            version, format_version),
                "use a later counterchain; if there is none, the header is damaged");
  }
  refuse_if(version == 0 || size > max_message_size, "damaged");
  bytes.resize(prefix_size + size + suffix_size);
  refuse_if(read(MutableBytes(bytes).subspan(prefix_size)) < size + suffix_size,
            "cut short or damaged");
  refuse_if(checksum_of(ByteView(bytes).first(bytes.size() - checksum_size)) !=
                copy_of(ByteView(bytes).last(checksum_size)),
            "damaged");

  proto::Header message;
  refuse_if(!message.ParseFromArray(&bytes[prefix_size], static_cast<int>(size)) ||
                !names_are_text(message),
            "malformed");
  Header header = header_from(message);
  refuse_if(header.slots.empty() || header.slots.size() > max_key_slots ||
                std::ranges::count(header.slots, passphrase_slot, &KeySlot::kind) > 1,
            "malformed");
  check_segment_size(header.segment_size);
  return {header, bytes};
}

Container unlock(const StoredHeader& stored, const Credentials& credentials, const Caller& caller) {
  return container_under(stored, unwrap_file_key(stored.header.slots, credentials, caller));
}

KeyedHeader create_header(Header header, const Credentials& credentials, const Caller& caller) {
  const Secret file_key = Secret::random(file_key_size);
  header.slots = wrap_file_key(file_key, credentials, caller);
  return {encode_header(header, file_key), file_key};
}

KeyedHeader renewed_header(Header header, const Secret& file_key) {
  header.nonce.resize(16);
  fill_random(header.nonce);
  return {encode_header(header, file_key), file_key};
}

Header header_in(ByteView header_bytes) {
  ByteView rest = header_bytes;
  const auto read = [&](MutableBytes out) {
    const std::size_t count = std::min(out.size(), rest.size());
    copy_bytes(rest.first(count), out);
    rest = rest.subspan(count);
    return count;
  };
  return read_header(read, "the task's file").header;
}

Container container_of(const KeyedHeader& header) {
  return container_under({header_in(header.bytes), header.bytes}, header.file_key);
}

}  // namespace counterchain
