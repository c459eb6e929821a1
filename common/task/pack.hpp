#pragma once

#include <functional>

#include "common/base/file.hpp"

namespace counterchain {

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

// A whole sealed file of an archive, which one node seals or reads alone. Its file key is the
// task's key.
struct Pack {
  // Under the site's root, as is `tree`.
  std::string file;
  Bytes header{};
  // Of its plaintext.
  std::uint64_t size = 0;
  // The directory of the parts' paths.
  std::string tree{};
  // By their place in the pack. Only their segments are read.
  std::vector<Part> parts{};
  // The files that it is opened into are each synced, even where syncs_as_a_whole().
  bool syncs_each_file = false;
};

// The node that runs a task with a pack.
struct Site {
  std::string root;
  // A worker creates nothing, writes only to temporary names, and syncs what it has written. Its
  // mount may round times.
  bool is_worker = false;
  // Told of the bytes done since the last call. It throws to end the task.
  std::function<void(std::uint64_t)> advance{};
};

// What went wrong with a range of a pack's plaintext, while the rest was done.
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
};

}  // namespace counterchain
