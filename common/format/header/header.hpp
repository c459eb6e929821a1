#pragma once

#include <functional>

#include "common/format/header/file_keys.hpp"
#include "common/format/header/key_slots.hpp"

namespace counterchain {

inline constexpr std::uint32_t format_version = 1;
inline constexpr std::size_t default_segment_size = mebibyte;
inline constexpr std::size_t min_segment_size = 64;
inline constexpr std::size_t max_segment_size = 4 * mebibyte;

struct Header {
  SchemeNames scheme;
  std::uint64_t segment_size = default_segment_size;
  std::vector<KeySlot> slots{};
  // Only an archive's files have these.
  std::string purpose{};
  Bytes nonce{};
  std::vector<Bytes> made_for{};
};

// A header with its bytes as stored, from the magic to the checksum.
struct StoredHeader {
  Header header;
  Bytes bytes;
};

// All that it takes to seal or open one file's segments.
struct Container {
  Scheme scheme;
  std::uint64_t segment_size;
  Bytes header_bytes;
  FileKeys keys;
};

// A container under a new file key.
Container create_container(const Scheme& scheme, std::uint64_t segment_size,
                           const Credentials& credentials, const Caller& caller = no_caller());

// Checks nothing.
Bytes encode_header(const Header& header, const Secret& file_key);

// `read` gives a file's next bytes, and is short only at its end. Nothing read is authentic yet.
StoredHeader read_header(const std::function<std::size_t(MutableBytes)>& read,
                         const std::string& name);

// Finds the file key and authenticates the header.
Container unlock(const StoredHeader& stored, const Credentials& credentials,
                 const Caller& caller = no_caller());

}  // namespace counterchain
