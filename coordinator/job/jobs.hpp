#pragma once

#include "common/format/header/header.hpp"
#include "coordinator/job/diagnosis.hpp"
#include "coordinator/job/stream_job.hpp"

namespace counterchain {

// Writes the container's header, then the input as sealed segments.
JobStats seal(const Container& container, const JobContext& context);

// Reads from the start of the input, and leaves a stream at the first segment.
StoredHeader read_header(Input& input);

struct OpenSettings {
  // Of the plaintext. Only the segments that hold it are read.
  std::uint64_t offset = 0;
  std::uint64_t length = UINT64_MAX;
  // Write zeros for what is damaged, and go on. Otherwise the first damage throws.
  bool salvage = false;
};

struct OpenReport {
  JobStats stats;
  std::uint64_t segments = 0;
  std::vector<Damage> damage;
};

// No plaintext reaches the output before its segment's tag has been checked.
OpenReport open_sealed(const Container& container, const JobContext& context,
                       const OpenSettings& settings = {});

// Checks every tag, and decrypts nothing.
OpenReport verify_sealed(const Container& container, Input& input, Pool& pool,
                         const JobSettings& settings);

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
JobStats run_raw(const RawMessage& message, Direction direction, const JobContext& context);

}  // namespace counterchain
