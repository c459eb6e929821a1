#pragma once

#include <atomic>
#include <mutex>

#include "coordinator/archive/store.hpp"

namespace counterchain {

// One snapshot's files, for any thread, and for a child of fork(). If a prune or a rekey moves
// their cells, it reads the snapshot again, so it keeps the keys that have opened it.
class SnapshotReader {
 public:
  // With `only`, which is as Index::find() takes it, that member is the one entry. `caller`, and
  // the function that asks for a passphrase, are used only here.
  SnapshotReader(const fs::path& archive, std::string_view snapshot, const Access& access,
                 const Caller& caller, std::optional<std::string_view> only = {});

  RunId id() const { return id_; }
  bool is_proven() const { return is_proven_; }
  // An entry's number never changes.
  std::shared_ptr<const Index> index() const;
  // All of `out` must lie within the file. Damage is thrown.
  void read(std::size_t number, std::uint64_t offset, MutableBytes out);

 private:
  struct Version;

  std::shared_ptr<Version> current() const;
  // `seen` itself, if the archive has no later one.
  std::shared_ptr<Version> successor_of(const std::shared_ptr<Version>& seen);
  std::shared_ptr<Version> read_again(const Index& before) const;

  fs::path archive_;
  Access access_;
  RunId id_;
  bool is_proven_ = false;
  bool has_one_member_;
  mutable std::mutex mutex_;
  std::shared_ptr<Version> current_;
  // The process of which a thread is reading the snapshot again.
  std::atomic<pid_t> renewing_ = 0;
};

// Throws unless that entry is a regular file.
std::unique_ptr<Input> open_member(std::shared_ptr<SnapshotReader> snapshot, std::size_t number);

}  // namespace counterchain
