#pragma once

#include <functional>

#include "common/base/file.hpp"

namespace counterchain {

// What is done to a sealed segment, or to all of a pack's. The values travel on the wire.
enum class Operation {
  seal,
  open,
  verify,
  // A pack with its sources.
  compare,
};

inline Operation on_segments(Operation operation) {
  return operation == Operation::compare ? Operation::open : operation;
}

// A range of a file, and its place in a pack's plaintext.
struct Part {
  std::string path;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t pack_offset = 0;
  // What a source must still have once it has been read.
  FileStamp stamp{};

  std::uint64_t pack_end() const { return pack_offset + length; }
};

// Where the node that runs a pack finds its files.
struct PackRoot {
  std::string path;
  // A worker creates nothing, writes only to temporary names, and syncs what it has written. Its
  // mount may round times.
  bool is_worker = false;
  // Told of the bytes done since the last call. It throws to end the task.
  std::function<void(std::uint64_t)> advance{};
};

// A whole sealed file of an archive, which one node seals or reads alone. The task's key is its
// file key.
struct Pack {
  Operation operation = Operation::seal;
  // Under the root, as is `tree`.
  std::string file{};
  Bytes header{};
  std::uint64_t plaintext_size = 0;
  // The directory of the parts' paths.
  std::string tree{};
  // By their place in the pack. Only their segments are read.
  std::vector<Part> parts{};
  // The files that it is opened into are each synced, even where syncs_as_a_whole().
  bool syncs_each_file = false;
  const PackRoot* root = nullptr;

  std::uint64_t size() const {
    std::uint64_t total = 0;
    for (const Part& part : parts) {
      total += part.length;
    }
    return total;
  }
};

// What went wrong with a range of a task's plaintext, while the rest was done.
struct Fault {
  enum class Kind {
    // The part's file cannot be read, or has changed. It is sealed as zeros.
    source,
    // The segment fails its tag, or does not hold what its source does.
    forged,
    unreadable,
    // A write to that file system has failed, which may have been one of these.
    unsynced,
  };

  Kind kind = Kind::source;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::string cause;
  ErrorCode code = ErrorCode::other;
};

}  // namespace counterchain
