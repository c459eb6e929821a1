#include "coordinator/archive/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/file_status.hpp"
#include "coordinator/archive/index_text.hpp"
#include "coordinator/job/naming.hpp"
#include "coordinator/job/replacement.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

// What cannot be read counts as missing.
Bytes beginning_of(const fs::path& file, std::size_t size) {
  try {
    return first_bytes_of(file, size);
  } catch (const Error&) {
    return {};
  }
}

bool holds(const fs::path& file, const Bytes& bytes) {
  return beginning_of(file, bytes.size() + 1) == bytes;
}

bool are_copies(const fs::path& one, const fs::path& other) {
  try {
    return have_same_bytes(File::open(one, O_RDONLY), File::open(other, O_RDONLY | O_NONBLOCK));
  } catch (const Error&) {
    return false;
  }
}

// So that reading it back asks the storage.
void drop_from_cache(const fs::path& file) { File::open(file, O_RDONLY).leave_cache(); }

Error does_not_read_back(const fs::path& file) {
  return {Failure::io, file.string() + " does not read back as it was written",
          "nothing has been deleted; check the storage, and run this again"};
}

void read_index_back(const fs::path& path, const Secret& key, const Container& written,
                     const Caller& caller) {
  try {
    drop_from_cache(path);
    const InnerFile file(path, key);
    for (std::uint64_t offset = 0; file.plaintext->take(offset, 1, 0).size() != 0;) {
      offset += written.segment_size;
      caller.pulse();
    }
    if (file.header.bytes == written.header_bytes) {
      return;
    }
  } catch (const Error& error) {
    caller.tell(Notice::detail, error.what());
  }
  throw does_not_read_back(path);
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
  for (const char* name : {key_names[0], key_names[1], index_names[0], index_names[1]}) {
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
      if (Bytes sealed = read_key_file(path_ / name); sealed != tried) {
        keys.push_back(open_archive_key(tried.emplace(sealed), path_ / name, access, caller_));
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
    const char* name;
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
        caller_.tell(Notice::warning,
                     fmt::format("using the index's copy: {}", problems[0].what()));
      }
      key_ = *candidate.key;
      index_in_use_ = candidate.name;
      older_index_ =
          candidates.back().generation < index.generation ? candidates.back().name : nullptr;
      return index;
    }
  }
  throw no_copy_of("index", path_, problems);
}

void Store::open_pending(const Access& access) {
  const fs::path file = path_ / pending_key_name;
  key_ = open_archive_key(read_key_file(file), file, access, caller_);
}

void Store::make_new(const Credentials& credentials) {
  key_ = {};
  key_.seal_to(credentials, caller_);
  key_is_new_ = true;
}

// While there is a pending key, all records are of its run. So a run that cannot read them can
// still tell that their packs were never committed.
void Store::open_journal() {
  const fs::path journal = path_ / journal_name;
  const bool has_pending_run = is_there(path_ / pending_key_name) && !is_concluding();
  if (key_is_new_) {
    for (const std::string& name : names_in(journal)) {
      if (is_pack_name(name) && has_pending_run) {
        remove_pack(path_, name);
      } else if (is_pack_name(name)) {
        remove_file(journal / name);
      }
    }
    make_directory(journal);
    sync_path(journal);
    sync_path(path_);
    write_key(pending_key_name);
  } else if (!holds(path_ / pending_key_name, key_.sealed)) {
    remove_file(path_ / pending_key_name);
  }
}

bool Store::is_concluding() const {
  return std::ranges::any_of(key_names, [&](const char* name) {
    return are_copies(path_ / pending_key_name, path_ / name);
  });
}

std::vector<BadCopy> Store::bad_copies() const {
  std::vector<BadCopy> copies;
  const auto note = [&](const char* name) {
    const bool is_missing = !is_there(path_ / name);
    copies.push_back({fmt::format("{} is {}", (path_ / name).string(),
                                  is_missing ? "missing" : "damaged or out of date"),
                      name == older_index_ || is_there(path_ / pending_key_name)});
  };
  for (const char* name : key_names) {
    if (!holds(path_ / name, key_.sealed)) {
      note(name);
    }
  }
  for (const char* name : index_names) {
    if (name != index_in_use_ && !are_copies(path_ / index_in_use_, path_ / name)) {
      note(name);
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
  drop_from_cache(path_ / name);
  if (!holds(path_ / name, key_.sealed)) {
    throw does_not_read_back(path_ / name);
  }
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
  const Container container = key_.new_index();
  SealedWriter writer(container, [&](std::uint64_t offset, ByteView bytes) {
    caller_.pulse();
    for (Replacement& copy : copies) {
      copy.write(offset, bytes);
    }
  });
  write_index(index, IndexKind::archive, std::bind_front(&SealedWriter::add, &writer));
  writer.finish();
  sync_path(path_ / packs_name);
  require_sole_writer();
  // A key and index that are known to be sound stay until a new pair has read back.
  const std::size_t first = index_in_use_ == index_names[0] ? 1 : 0;
  for (const std::size_t copy : {first, 1 - first}) {
    copies[copy].commit();
    read_index_back(path_ / index_names[copy], key_.index, container, caller_);
    write_key(key_names[copy]);
  }
  beginnings_ = beginnings();
}

void Store::clear_up(const Index& index) {
  require_sole_writer();
  remove_temporary_files(path_);
  remove_other_packs(path_, index.packs);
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
