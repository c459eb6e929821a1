#pragma once

#include "coordinator/engine/placement.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {

// The engine as experiments use it. They take a pool from start_pool() or simulate one, choose the
// nodes of each run, and make its keys beforehand, so that only the job is timed.

// A raw message, or a sealed file.
using KeyedMessage = std::variant<RawMessage, Container>;

JobStats run_on(const Nodes& nodes, const KeyedMessage& message, Direction direction, ByteView in,
                Output& output);

// What that must give when it encrypts, made on this thread with no scheduler.
Bytes reference_ciphertext(const KeyedMessage& message, ByteView plaintext);
std::uint64_t ciphertext_size(const KeyedMessage& message, std::uint64_t plaintext_size);

}  // namespace counterchain
