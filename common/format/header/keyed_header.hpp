#pragma once

#include "common/format/header/header.hpp"

namespace counterchain {

// A header with its file key, which is all that a node needs to seal or open the whole file.
struct KeyedHeader {
  Bytes bytes;
  Secret file_key;
};

KeyedHeader create_header(const SchemeNames& scheme, std::uint64_t segment_size,
                          const UserKey& key);

// Checks the header, and its MAC.
Container container_of(const KeyedHeader& header);

// As it is stored there.
Digest mac_in_header(ByteView header_bytes);

void check_segment_size(std::uint64_t size);

}  // namespace counterchain
