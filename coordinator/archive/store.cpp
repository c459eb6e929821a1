#include "coordinator/archive/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/file_system.hpp"
#include "coordinator/io/naming.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {

namespace {

constexpr std::size_t max_key_file_size = 128 * kibibyte;

// What cannot be read counts as missing.
Bytes beginning_of(const fs::path& file, std::size_t size) {
  return or_nothing([&] { return first_bytes_of(file, size); });
}

bool holds(const fs::path& file, const Bytes& bytes) {
  return beginning_of(file, bytes.size() + 1) == bytes;
}

bool are_copies(const fs::path& one, const fs::path& other) {
  return or_nothing([&] {
    return have_same_bytes(File::open(one, O_RDONLY), File::open(other, O_RDONLY | O_NONBLOCK));
  });
}

// Asks the storage, not the cache.
void require_read_back(const fs::path& file, const std::function<bool()>& is_as_written,
                       const Caller& caller) {
  const auto read_back = [&] {
    File::open(file, O_RDONLY).leave_cache();
    return is_as_written();
  };
  if (!or_nothing(read_back, caller)) {
    throw Error(Failure::io, file.string() + " does not read back as it was written",
                "nothing has been deleted; check the storage, and run this again");
  }
}

// Throws unless each segment is authentic.
Bytes header_of_whole(const InnerFile& file, const Caller& caller) {
  for (std::uint64_t offset = 0; file.plaintext->take(offset, 1, 0).size() != 0;) {
    offset += file.container.segment_size;
    caller.pulse();
  }
  return file.header.bytes;
}

void remove_temporary_files(const fs::path& archive) {
  for (const fs::path& directory : {archive, archive / packs_name, archive / journal_name}) {
    for (const std::string& name : names_in(directory)) {
      if (is_temporary_file_name(name)) {
        // It may be a directory that `extract` is filling.
        unlink((directory / name).c_str());
      }
    }
  }
}

// Those whose keys have no slot among the others. All passphrases count as one.
std::vector<KeySlot> lacking_in(const std::vector<KeySlot>& others, std::vector<KeySlot> slots) {
  std::erase_if(slots, [&](const KeySlot& slot) {
    return std::ranges::count(others, slot.fingerprint, &KeySlot::fingerprint) != 0;
  });
  return slots;
}

// Notes why a copy is of no use. One from a later version must not be passed over.
template <typename Attempt>
bool try_copy(std::vector<Error>& problems, const Attempt& attempt) {
  try {
    attempt();
    return true;
  } catch (const Error& error) {
    if (error.failure() == Failure::usage) {
      throw;
    }
    problems.push_back(error);
    return false;
  }
}

Error no_copy_of(std::string_view what, const fs::path& archive,
                 const std::vector<Error>& problems) {
  std::vector<std::string_view> causes;
  for (const Error& problem : problems) {
    if (problem.failure() == Failure::wrong_key) {
      return problem;
    }
    causes.emplace_back(problem.what());
  }
  return {Failure::damaged,
          fmt::format("{} has no readable {}: {}", archive.string(), what, fmt::join(causes, "; ")),
          "nothing has been deleted; bring either copy back from another copy of the archive"};
}

}  // namespace

Store::Store(fs::path path, Use use, const Caller& caller)
    : path_(std::move(path)), caller_(caller) {
  refresh_way_to(path_ / packs_name / ".");
  if (use == Use::writing) {
    lock_.emplace(path_, caller.cleanups);
  }
  beginnings_ = beginnings();
}

std::vector<Bytes> Store::beginnings() const {
  std::vector<Bytes> all;
  all.reserve(std::size(all_copy_names));
  for (const char* name : all_copy_names) {
    all.push_back(beginning_of(path_ / name, 512));
  }
  return all;
}

std::vector<ArchiveKey> Store::open_keys(const Access& access) const {
  std::vector<ArchiveKey> keys;
  std::vector<Error> problems;
  std::optional<Bytes> tried;
  for (const char* name : {key_names[1], key_names[0]}) {
    try_copy(problems, [&] {
      if (Bytes sealed = first_bytes_of(path_ / name, max_key_file_size); sealed != tried) {
        keys.push_back(open_archive_key(tried.emplace(sealed), path_ / name, access,
                                        lock_.has_value(), caller_));
      }
    });
  }
  if (keys.empty()) {
    throw no_copy_of("key", path_, problems);
  }
  return keys;
}

Index Store::open(const Access& access) {
  struct Candidate {
    const ArchiveKey* key;
    std::string_view name;
    std::unique_ptr<InnerFile> file;
    std::uint64_t generation;
  };
  const std::vector<ArchiveKey> keys = open_keys(access);
  std::vector<Candidate> candidates;
  std::vector<Error> problems;
  for (const ArchiveKey& key : keys) {
    for (const char* name : {index_names[1], index_names[0]}) {
      try_copy(problems, [&] {
        auto file = std::make_unique<InnerFile>(path_ / name, key.index);
        const bool is_twin =
            !candidates.empty() && candidates.back().file->header.bytes == file->header.bytes;
        const std::uint64_t generation =
            is_twin ? candidates.back().generation : read_generation(*file->plaintext);
        candidates.push_back({&key, name, std::move(file), generation});
      });
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& candidate) {
    return std::pair(candidate.generation, candidate.key->generation);
  });
  Index index;
  for (const Candidate& candidate : candidates) {
    if (try_copy(problems, [&] {
          index = read_index(*candidate.file->plaintext, IndexKind::archive, caller_);
        })) {
      if (candidate.name == index_names[0] && !problems.empty()) {
        caller_.tell(Notice::warning, {"using the index's copy: {}", problems[0].cause_phrase()});
      }
      key_ = *candidate.key;
      index_in_use_ = candidate.name;
      older_index_ = candidates.back().generation < index.generation ? candidates.back().name : "";
      committed_packs_ = index.packs.size();
      return index;
    }
  }
  throw no_copy_of("index", path_, problems);
}

void Store::open_pending(const Access& access) {
  const fs::path file = path_ / pending_key_name;
  key_ = open_archive_key(first_bytes_of(file, max_key_file_size), file, access, true, caller_);
}

// In a fresh start, the keys given are to be the archive's only ones.
bool Store::resumes_forced_run(const Access& access) {
  try {
    open_pending(access);
  } catch (const Error&) {
    return false;
  }
  const std::vector<KeySlot> own = key_.slots();
  const std::vector<KeySlot> given = slots_for(access.credentials);
  // One that has been rekeyed is an old archive's, whose inner keys others may know.
  return lacking_in(own, given).empty() && lacking_in(given, own).empty() && key_.generation == 1;
}

std::optional<Index> Store::take_up(const Archiving& archiving, const Access& access) {
  const ArchiveState state = state_of(path_);
  const bool is_finished = state == ArchiveState::committed;
  std::optional<Index> last;
  if (state == ArchiveState::empty ||
      (archiving.force && !(archiving.update && access.can_open()))) {
    key_is_new_ = !access.can_open() || !resumes_forced_run(access);
  } else if (is_finished && !archiving.update && !is_concluding()) {
    throw Error(
        Failure::usage, path_.string() + " is already an archive",
        {"{} stores what has changed, and {} starts afresh", Setting{"update"}, Setting{"force"}});
  } else if (!access.can_open()) {
    throw Error(Failure::usage,
                fmt::format("{} {} needs a secret key or a passphrase; a public key cannot open it",
                            is_finished ? "updating" : "going on with", path_.string()),
                {"{} starts afresh, and keeps what is there until the new archive is whole",
                 Setting{"force"}});
  } else if (is_finished) {
    last = open(access);
    has_bad_copy_ = !bad_copies().empty();
  } else {
    open_pending(access);
  }
  if (key_is_new_) {
    key_ = {};
    key_.seal_to(access.credentials, caller_);
  }
  for (const KeySlot& slot : lacking_in(key_.slots(), slots_for(access.credentials))) {
    caller_.tell(Notice::warning,
                 {"{} keeps its keys, and the {} is not among them; {} changes them",
                  path_.string(), describe(slot), Subcommand{"rekey"}});
  }
  remove_temporary_files(path_);
  return last;
}

// While there is a pending key, all records are of its run. So a run that cannot read them can
// still tell that their packs were never committed.
void Store::open_journal(const Index& index) {
  const fs::path journal = path_ / journal_name;
  if (key_is_new_) {
    const bool has_pending_run = is_there(path_ / pending_key_name) && !is_concluding();
    for (const std::string& name : pack_names_in(journal)) {
      if (has_pending_run) {
        remove_file(path_ / packs_name / name);
      }
      remove_file(journal / name);
    }
    make_directory(journal);
    sync_path(journal);
    sync_path(path_);
    write_key(pending_key_name);
  } else if (!holds(path_ / pending_key_name, key_.sealed)) {
    remove_file(path_ / pending_key_name);
  }
  // Either way, a copy of the index that this run has not read may name them.
  if (has_bad_copy_ || is_concluding()) {
    return;
  }
  require_sole_writer();
  // They may be what has filled the disk.
  const std::vector<bool> used = index.packs_in_use();
  for (std::size_t pack = committed_packs_; pack < used.size(); ++pack) {
    if (!used[pack]) {
      remove_file(path_ / packs_name / index.packs[pack].name);
      remove_file(journal / index.packs[pack].name);
    }
  }
}

void Store::conclude(Index& index, bool differs) {
  const bool starts_afresh = index_in_use_.empty();
  if (differs || starts_afresh || has_bad_copy_) {
    commit(index);
  }
  if (starts_afresh) {
    sync_path(real_path_of(path_).parent_path());
  }
  clear_up(index);
}

bool Store::is_concluding() const {
  return std::ranges::any_of(key_names, [&](const char* name) {
    return are_copies(path_ / pending_key_name, path_ / name);
  });
}

std::vector<BadCopy> Store::bad_copies() const {
  std::vector<BadCopy> copies;
  for (const char* name : all_copy_names) {
    const fs::path file = path_ / name;
    const bool is_sound = std::ranges::count(key_names, std::string_view(name)) != 0
                              ? holds(file, key_.sealed)
                              : name == index_in_use_ || are_copies(path_ / index_in_use_, file);
    if (!is_sound) {
      copies.push_back(
          {file.string() + (is_there(file) ? " is damaged or out of date" : " is missing"),
           is_there(path_ / (name == older_index_ ? journal_name : pending_key_name))});
    }
  }
  return copies;
}

void Store::write_key(const char* name) const {
  if (holds(path_ / name, key_.sealed)) {
    return;
  }
  Replacement file(path_ / name, {.force = true}, caller_);
  file.write(0, key_.sealed);
  file.commit();
  require_read_back(path_ / name, [&] { return holds(path_ / name, key_.sealed); }, caller_);
}

void Store::require_sole_writer() {
  lock_->require_held();
  if (was_changed_by_another()) {
    throw Error(Failure::io, "another run has changed " + path_.string() + " meanwhile",
                "nothing has been deleted; run this again");
  }
}

void Store::commit(Index& index) {
  ++index.generation;
  // Until it is cleared up, this says why the copies may differ.
  make_directory(path_ / journal_name);
  std::array copies{Replacement(path_ / index_names[0], {.force = true}, caller_),
                    Replacement(path_ / index_names[1], {.force = true}, caller_)};
  const Bytes header =
      key_.seal_index(index, IndexKind::archive, [&](std::uint64_t offset, ByteView bytes) {
        caller_.pulse();
        for (Replacement& copy : copies) {
          copy.write(offset, bytes);
        }
      });
  sync_path(path_ / packs_name);
  require_sole_writer();
  // A key and index that are known to be sound stay until a new pair has read back.
  const std::size_t first = index_in_use_ == index_names[0] ? 1 : 0;
  for (const std::size_t copy : {first, 1 - first}) {
    copies[copy].commit();
    const fs::path file = path_ / index_names[copy];
    require_read_back(
        file, [&] { return header_of_whole({file, key_.index}, caller_) == header; }, caller_);
    write_key(key_names[copy]);
  }
  beginnings_ = beginnings();
}

void Store::clear_up(const Index& index) {
  require_sole_writer();
  remove_temporary_files(path_);
  for (const std::string& name : pack_names_in(path_ / packs_name, index.packs)) {
    remove_file(path_ / packs_name / name);
  }
  for (const std::string& name : pack_names_in(path_ / journal_name)) {
    remove_file(path_ / journal_name / name);
  }
  // Last, since it has the same command come back for the rest.
  remove_file(path_ / pending_key_name);
  rmdir((path_ / journal_name).c_str());
}

void Store::rekey(Index& index, const Credentials& credentials) {
  ArchiveKey next = key_;
  next.seal_to(credentials, caller_);
  const bool is_sound = bad_copies().empty();
  if (!is_sound) {
    commit(index);
  }
  // The old keys may open what a run has left.
  remove_temporary_files(path_);
  if (!is_sound || is_there(path_ / pending_key_name)) {
    clear_up(index);
  }
  require_sole_writer();
  key_ = std::move(next);
  for (const char* name : key_names) {
    write_key(name);
  }
}

}  // namespace counterchain
