#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

// What an archive tells of its snapshots.
namespace counterchain {

struct Snapshot {
  std::string id;
  // When its run began.
  std::timespec time{};
  // Both are empty for the state of an archive of format 1.
  std::string host{};
  std::string source{};
  // All but directories, and their sizes together.
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  // Of the packs that its run added.
  std::uint64_t bytes_stored = 0;
  std::uint64_t files_failed = 0;
  // A public key was not enough to make it.
  bool proven = false;
  // Why it cannot be read. It then has only its ID.
  std::string problem{};
};

struct ArchiveChange {
  // Any bytes but zero.
  std::string path;
  // "added", "removed" or "changed".
  std::string change;
  // What has changed: "type", "content", "target", "mode", "owner" or "attributes". Times do not
  // count.
  std::vector<std::string> what{};
};

}  // namespace counterchain
