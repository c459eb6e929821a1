#pragma once

#include "coordinator/job/stream_job.hpp"

namespace counterchain {

// The most that is held of a message whose input or output cannot seek.
inline constexpr std::uint64_t max_held_message_size = 1024 * mebibyte;

struct RawMessage {
  Scheme scheme;
  Secret key;
  Bytes iv{};
  Padding padding = Padding::pkcs7;
  Bytes associated_data{};
};

// Encrypts or decrypts one raw message. Its bytes do not depend on the pool.
JobStats run_raw(const RawMessage& asked, Direction direction, const JobContext& context);

}  // namespace counterchain
