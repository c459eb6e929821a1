#pragma once

#include <atomic>
#include "coordinator/archive/key_ring.hpp"
#include "coordinator/archive/lease.hpp"
#include "coordinator/archive/sealed_files.hpp"

namespace counterchain {

inline constexpr std::size_t max_snapshots = 100'000;

// An archive's snapshots and keys, as they were listed when it was opened.
class Store {
 public:
  enum class Use { reading, writing };
  Store(fs::path path, Use use, const Access& access, const Caller& caller);

  const fs::path& path() const { return path_; }
  const Caller& caller() const { return caller_; }
  const Access& access() const { return keys_.unlocker().access(); }
  KeyRing& keys() { return keys_; }
  // The oldest first. A state of format 1 is one of them.
  const Stored<RunId>& snapshots() const { return snapshots_; }
  // That state has not been made a snapshot's file yet.
  bool has_format_one() const { return has_format_one_; }
  void reload();

  // From then on, snapshots and records are opened with it, and not with their runs' keys.
  void use_host_key(Secret key) { host_key_ = std::move(key); }
  const std::optional<Secret>& host_key() const { return host_key_; }
  const Secret& key_for_snapshot(RunId id) {
    return host_key_ ? *host_key_ : keys_.key_of(id).snapshot;
  }

  // A copy of which every segment is authentic.
  std::unique_ptr<IndexFile> open(RunId id) { return open_snapshot(id, true); }
  // Throws unless it is of that snapshot and, if it is read whole, authentic.
  std::unique_ptr<IndexFile> open_copy(const fs::path& copy, RunId id, bool is_read_whole);
  IndexHead head_of(RunId id);
  std::unique_ptr<InnerFile> open_pack(const StoredPack& pack);
  // By its name, its size and its header, and whether its key is there.
  bool has_pack(const StoredPack& pack);

  bool is_proven(RunId id);
  // That, or the user's word, or this host's own key.
  bool is_trusted(RunId id) { return host_key_ || access().trust_archive || is_proven(id); }
  bool has_proven_snapshot();
  // Of a snapshot or a record. If not, it may be from another archive, and what a run took from it
  // would reach new readers.
  bool is_open_to_the_keys_given(const InnerFile& file, RunId run);
  // By which a host with only public keys tells that: the archive's path, then those keys.
  std::vector<Bytes> labels_of_a_run() const;

  // Whether a prune or a rekey has removed or rewritten what was listed or opened.
  bool was_changed_by_another() const;

  // The rest is for a writer.
  RunId next_id() const;
  // Throws if another has the lease, or has had it.
  void require_lease() const;
  // For each of many steps. It asks the storage only if a second has passed.
  void require_lease_lately() const;
  // Also if a writer that ignores leases has come between.
  void require_sole_writer() const;
  Author author() const {
    return {caller_, [this] { require_lease(); }};
  }

 private:
  std::unique_ptr<IndexFile> open_snapshot(RunId id, bool is_read_whole);
  void take_lease();
  // Those that are files in its folder of snapshots.
  std::span<const RunId> listed_snapshots() const;

  fs::path path_;
  const Caller& caller_;
  std::unique_ptr<Lease> lease_;
  mutable std::atomic<double> lease_required_at_ = 0;
  Stored<RunId> snapshots_;
  bool has_format_one_ = false;
  KeyRing keys_;
  std::optional<Secret> host_key_;
  // The MACs of those that have been opened.
  std::map<fs::path, Digest> opened_;
};

// For a snapshot that is not trusted.
inline Phrase trust_advice() {
  return {"if nobody else can write to this archive, add {}", Setting{"trust-archive"}};
}

}  // namespace counterchain
