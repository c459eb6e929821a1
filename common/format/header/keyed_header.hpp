#pragma once

#include "common/format/header/header.hpp"

namespace counterchain {

// A header with its file key, which is all that a node needs to seal or open the whole file.
struct KeyedHeader {
  Bytes bytes;
  Secret file_key;
};

// Under a new file key, with a slot for each of the credentials.
KeyedHeader create_header(Header header, const Credentials& credentials,
                          const Caller& caller = no_caller());
// For other content, which those slots are to open too. Its segments get keys of their own.
KeyedHeader renewed_header(Header header, const Secret& file_key);

// From its bytes, which must be all of it.
Header header_in(ByteView header_bytes);

// Checks the header, and its MAC.
Container container_of(const KeyedHeader& header);

// As it is stored there.
Digest mac_in_header(ByteView header_bytes);

// Whether those bytes of a file have all of a header that is undamaged and has that MAC.
bool starts_with_header(ByteView start, const Digest& mac);

void check_segment_size(std::uint64_t size);

}  // namespace counterchain
