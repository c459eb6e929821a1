#pragma once

#include <memory>

#include "common/base/file.hpp"
#include "coordinator/pool/remote_pool.hpp"

namespace counterchain {

inline constexpr unsigned max_local_workers = 256;

// Those of a job's files that its workers are to read and write themselves. The output needs the
// input.
struct InheritedFiles {
  const File* input = nullptr;
  const File* output = nullptr;
};

// Starts one-thread worker processes on private Unix sockets. They end with the pool, and with
// this process however it ends. A program without a slash is looked for on the PATH.
std::unique_ptr<RemotePool> start_local_workers(const std::string& program, unsigned count,
                                                double timeout_seconds, const Caller& caller,
                                                const InheritedFiles& files = {});

}  // namespace counterchain
