#pragma once

#include "common/base/hash.hpp"
#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

Digest header_mac(const Secret& file_key, ByteView header_bytes);

// Derives the keys of one file's segments, which are all that a worker sees.
class FileKeys {
 public:
  FileKeys(Secret file_key, const Digest& header_mac)
      : file_key_(std::move(file_key)), header_mac_(header_mac) {}

  Secret for_segment(const Scheme& scheme, std::uint64_t index, bool last) const;

 private:
  Secret file_key_;
  Digest header_mac_;
};

}  // namespace counterchain
