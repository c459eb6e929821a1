#include "coordinator/archive/snapshot_reader.hpp"

#include <unistd.h>

#include "common/base/file_system.hpp"
#include "common/base/letters.hpp"
#include "coordinator/archive/cell_reader.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/packs.hpp"
#include "coordinator/archive/selection.hpp"

namespace counterchain {
namespace {

class Member final : public Input {
 public:
  Member(std::shared_ptr<SnapshotReader> snapshot, std::size_t number, std::uint64_t size)
      : snapshot_(std::move(snapshot)), number_(number), size_(size) {}

  std::string name() const override {
    return escaped_text(snapshot_->index()->entries[number_].path);
  }
  std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    out = part_that_exists(offset, out);
    snapshot_->read(number_, offset, out);
    return out.size();
  }

 private:
  std::shared_ptr<SnapshotReader> snapshot_;
  std::size_t number_;
  std::uint64_t size_;
};

// A lock that may be held across I/O, since to a child of fork() it is free.
class TurnInProcess {
 public:
  explicit TurnInProcess(std::atomic<pid_t>& holder) : holder_(holder) {
    for (const pid_t own = getpid(); holder_.exchange(own) == own;) {
      holder_.wait(own);
    }
  }
  TurnInProcess(const TurnInProcess&) = delete;
  TurnInProcess& operator=(const TurnInProcess&) = delete;
  ~TurnInProcess() {
    holder_ = 0;
    holder_.notify_all();
  }

 private:
  std::atomic<pid_t>& holder_;
};

bool have_same_files(const Index& one, const Index& other) {
  return std::ranges::equal(one.entries, other.entries, [](const auto& a, const auto& b) {
    return a.path == b.path && a.mode == b.mode && a.size == b.size;
  });
}

}  // namespace

// The snapshot's file as it was at one time, and the packs that it named.
struct SnapshotReader::Version {
  Version(fs::path real_path, Store& store, RunId id) : archive(std::move(real_path)) {
    const std::unique_ptr<IndexFile> file = store.open(id);
    path = archive / file->path.lexically_relative(store.path());
    mac = mac_in_header(file->header.bytes);
    index = file->reader.rest();
  }

  void keep_only(std::size_t number) {
    index.entries = decltype(index.entries){index.entries[number]};
    index.forget_unused_packs();
  }

  // A key that is lost fails only the files that need it.
  void take_keys(KeyRing& ring) {
    for (const StoredPack& pack : index.packs) {
      if (keys.contains(pack.run)) {
        continue;
      }
      try {
        keys.emplace(pack.run, ring.key_of(pack.run).packs);
      } catch (const Error& error) {
        keys.emplace(pack.run, error);
      }
    }
  }

  std::unique_ptr<InnerFile> open_pack(std::uint32_t number) const {
    const StoredPack& pack = index.packs[number];
    const auto& key = keys.at(pack.run);
    if (const auto* error = std::get_if<Error>(&key)) {
      throw Error(*error);
    }
    return open_pack_with(std::get<Secret>(key), pack, archive);
  }

  fs::path archive;
  fs::path path;
  Digest mac{};
  Index index;
  std::map<RunId, std::variant<Secret, Error>> keys;
  CellReader cells{[this](std::uint32_t number) { return open_pack(number); }};
};

SnapshotReader::SnapshotReader(const fs::path& archive, std::string_view snapshot,
                               const Access& access, const Caller& caller,
                               std::optional<std::string_view> only)
    : archive_(real_path_of(require_committed(archive))),
      access_(access),
      has_one_member_(only.has_value()) {
  Access asking = access;
  access_.credentials.passphrase = nullptr;
  if (const auto& ask = access.credentials.passphrase) {
    asking.credentials.passphrase = [&] {
      access_.credentials.passphrase = [given = ask()] { return given; };
      return access_.credentials.passphrase();
    };
  }
  Store store(archive, Store::Use::reading, asking, caller);
  id_ = select_snapshot(store, snapshot);
  current_ = std::make_shared<Version>(archive_, store, id_);
  if (only) {
    current_->keep_only(current_->index.find(*only));
  }
  current_->take_keys(store.keys());
  is_proven_ = store.is_proven(id_);
}

std::shared_ptr<SnapshotReader::Version> SnapshotReader::current() const {
  const ForkGate gate;
  const std::scoped_lock lock(mutex_);
  return current_;
}

std::shared_ptr<const Index> SnapshotReader::index() const {
  const std::shared_ptr<Version> version = current();
  return {version, &version->index};
}

void SnapshotReader::read(std::size_t number, std::uint64_t offset, MutableBytes out) {
  for (std::shared_ptr<Version> version = current();;) {
    try {
      version->cells.read(version->index.entries[number], offset, out);
      return;
    } catch (const Error&) {
      const std::shared_ptr<Version> failed = std::exchange(version, successor_of(version));
      if (version == failed) {
        throw;
      }
    }
  }
}

std::shared_ptr<SnapshotReader::Version> SnapshotReader::successor_of(
    const std::shared_ptr<Version>& seen) {
  const TurnInProcess turn(renewing_);
  if (std::shared_ptr<Version> latest = current(); latest != seen) {
    return latest;
  }
  refresh_way_to(seen->path);
  if (or_nothing([&] { return mac_at(seen->path); }) == seen->mac) {
    return seen;
  }
  std::shared_ptr<Version> later = read_again(seen->index);
  if (later->mac == seen->mac) {
    return seen;
  }
  const ForkGate gate;
  const std::scoped_lock lock(mutex_);
  return current_ = std::move(later);
}

std::shared_ptr<SnapshotReader::Version> SnapshotReader::read_again(const Index& before) const {
  const Caller nobody;
  Store store(require_committed(archive_), Store::Use::reading, access_, nobody);
  const std::string name = fmt::format("snapshot {} of {}", id_.text(), archive_.string());
  if (!store.snapshots().has(id_)) {
    throw Error(Failure::io, name + " has been dropped since it was opened",
                {"have {} keep the snapshots that are in use", Subcommand{"prune"}});
  }
  auto later = std::make_shared<Version>(archive_, store, id_);
  if (has_one_member_) {
    if (const auto number = later->index.number_of(before.entries[0].path)) {
      later->keep_only(*number);
    }
  }
  // Anyone with the public key could have put another in its place.
  if ((is_proven_ && !store.is_trusted(id_)) || !have_same_files(before, later->index)) {
    throw Error(Failure::damaged, name + " is no longer proven, or not the one that was opened");
  }
  later->take_keys(store.keys());
  return later;
}

std::unique_ptr<Input> open_member(std::shared_ptr<SnapshotReader> snapshot, std::size_t number) {
  const std::shared_ptr<const Index> index = snapshot->index();
  const IndexEntry& entry = index->entries[number];
  if (!S_ISREG(entry.mode)) {
    throw Error(Failure::usage,
                fmt::format("'{}' is a {}, not a file",
                            plain_text(entry.path.empty() ? "." : entry.path), entry.type()));
  }
  return std::make_unique<Member>(std::move(snapshot), number, entry.size);
}

}  // namespace counterchain
