#include "coordinator/archive/store.hpp"

#include <unistd.h>
#include <ranges>
#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {

Store::Store(fs::path path, Use use, const Access& access, const Caller& caller)
    : path_(std::move(path)), caller_(caller), keys_(path_, access, caller) {
  refresh_way_to(path_ / ".");
  if (use == Use::writing) {
    take_lease();
  }
  // Only now, since the last holder may have changed them during a wait for the lease.
  for (const char* folder : folder_names) {
    fresh_status_of(path_ / folder);
  }
  reload();
}

void Store::take_lease() {
  lease_ = std::make_unique<Lease>(path_ / lock_name, path_.string(), caller_);
  lease_required_at_ = seconds_on(CLOCK_BOOTTIME);
  if (lease_->was_taken_over()) {
    // A holder that was suspended just after its check then has nothing left to name.
    for (const char* folder : {keys_name, snapshots_name}) {
      for (const fs::path& file : temporary_files_in(path_ / folder)) {
        unlink(file.c_str());
      }
    }
  }
}

// A run writes its key before its snapshot, so this lists no snapshot without its key.
void Store::reload() {
  const bool has_old_files = has_format_one_files(path_);
  snapshots_ = snapshots_in(path_);
  has_format_one_ = has_old_files && !snapshots_.has(format_one_id);
  if (has_format_one_) {
    snapshots_.all.insert(snapshots_.all.begin(), format_one_id);
  }
  keys_.reload(has_format_one_);
  opened_.clear();
}

std::unique_ptr<IndexFile> Store::open_snapshot(RunId id, bool is_read_whole) {
  caller_.pulse();
  try {
    // A key that is lost is not to be told once for each copy.
    const Secret& key = key_for_snapshot(id);
    std::unique_ptr<IndexFile> file;
    if (has_format_one_ && id == format_one_id) {
      file = std::make_unique<IndexFile>(keys_.format_one().index, key, IndexKind::format_one,
                                         caller_);
    } else {
      const fs::path own = snapshot_path(path_, id);
      file = open_either(own, twin_of(own),
                         [&](const fs::path& path) { return open_copy(path, id, is_read_whole); });
    }
    opened_[file->path] = mac_in_header(file->header.bytes);
    return file;
  } catch (const Error& error) {
    if (error.failure() == Failure::damaged) {
      throw error.at("cannot read snapshot " + id.text());
    }
    throw;
  }
}

std::unique_ptr<IndexFile> Store::open_copy(const fs::path& copy, RunId id, bool is_read_whole) {
  auto file = std::make_unique<IndexFile>(copy, key_for_snapshot(id), IndexKind::snapshot, caller_);
  if (file->reader.head().id != id) {
    throw Error(Failure::damaged, copy.string() + " is another snapshot");
  }
  if (is_read_whole) {
    file->authenticate(caller_);
  }
  return file;
}

IndexHead Store::head_of(RunId id) {
  const std::unique_ptr<IndexFile> file = open_snapshot(id, false);
  IndexHead head = file->reader.head();
  if (has_format_one_ && id == format_one_id) {
    head.time = file->sealed->file()->status().st_mtim;
    head.time.tv_sec = std::max<time_t>(head.time.tv_sec, 0);
    while (const std::optional<IndexEntry> entry = file->reader.next()) {
      head.count(*entry);
    }
    for (const StoredPack& pack : head.packs) {
      head.bytes_stored += pack.stored_size;
    }
  }
  return head;
}

std::unique_ptr<InnerFile> Store::open_pack(const StoredPack& pack) {
  return open_pack_with(keys_.key_of(pack.run).packs, pack, path_);
}

bool Store::has_pack(const StoredPack& pack) {
  return is_in_place(pack, path_) && keys_.holds(pack.run);
}

// Nothing tells a key of format 1 from any file that its owner has sealed. But a run with a secret
// key makes that state a snapshot before it adds its own.
bool Store::is_proven(RunId id) {
  return keys_.is_proven(id) &&
         !(has_format_one_ && id == format_one_id && keys_.has_later_run_with_a_secret());
}

bool Store::is_open_to_the_keys_given(const InnerFile& file, RunId run) {
  if (!host_key_) {
    return keys_.unlocker().is_among(keys_.holder_of(run).slots());
  }
  const std::vector<Bytes> labels = header_in(file.header.bytes).made_for;
  const auto has = [&](const Bytes& label) { return std::ranges::count(labels, label) != 0; };
  const std::vector<Bytes> own = labels_of_a_run();
  // A rekey changes the keys, and a move the path.
  return has(own.front()) || std::ranges::all_of(std::span(own).subspan(1), has);
}

std::vector<Bytes> Store::labels_of_a_run() const {
  std::vector<Bytes> labels{copy_of(sha256({bytes_of(real_path_of(path_).native())}))};
  for (const PublicKey& key : access().credentials.recipients) {
    labels.push_back(fingerprint_of(key));
  }
  return labels;
}

bool Store::has_proven_snapshot() {
  return std::ranges::any_of(std::views::reverse(snapshots_.all),
                             [&](RunId id) { return keys_.is_proven(id); });
}

std::span<const RunId> Store::listed_snapshots() const {
  return std::span(snapshots_.all).subspan(has_format_one_ ? 1 : 0);
}

bool Store::was_changed_by_another() const {
  const auto is_as_it_was = [](const auto& opened) {
    return or_nothing([&] { return mac_at(opened.first); }) == opened.second;
  };
  return !std::ranges::includes(snapshots_in(path_).all, listed_snapshots()) ||
         !std::ranges::includes(key_files_in(path_).all, keys_.files().all) ||
         !std::ranges::all_of(opened_, is_as_it_was);
}

RunId Store::next_id() const {
  const std::vector<KeyFileName>& keys = keys_.files().all;
  return std::max(keys.empty() ? RunId() : keys.back().id,
                  snapshots_.all.empty() ? RunId() : snapshots_.all.back())
      .next();
}

void Store::require_lease() const {
  // This clock goes on while the host sleeps.
  const double now = seconds_on(CLOCK_BOOTTIME);
  if (lease_) {
    lease_->require_held();
  }
  lease_required_at_ = now;
}

void Store::require_lease_lately() const {
  if (seconds_on(CLOCK_BOOTTIME) > lease_required_at_ + 1) {
    require_lease();
  }
}

void Store::require_sole_writer() const {
  require_lease();
  if (!std::ranges::equal(snapshots_in(path_).all, listed_snapshots())) {
    throw Error(Failure::io, "another run has changed " + path_.string() + " meanwhile",
                "nothing has been lost; run this again");
  }
}

}  // namespace counterchain
