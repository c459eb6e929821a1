#pragma once

#include "common/format/header/settings.hpp"
#include "coordinator/archive/archive_key.hpp"
#include "coordinator/archive/layout.hpp"

namespace counterchain {

struct BadCopy {
  std::string problem;
  // As an interrupted commit leaves it.
  bool is_behind = false;
};

// An archive's keys and its index, each kept twice, and the steps that change them. Those remove no
// name that a run could not have made.
class Store {
 public:
  enum class Use { reading, writing };
  Store(fs::path path, Use use, const Caller& caller);

  const fs::path& path() const { return path_; }
  const ArchiveKey& key() const { return key_; }

  // Finds the keys, and gives the newest state that is authentic.
  Index open(const Access& access);
  // What is wrong with the copies that it did not use.
  std::vector<BadCopy> bad_copies() const;
  bool was_changed_by_another() const { return beginnings() != beginnings_; }
  void rekey(Index& index, const Credentials& credentials);

  // The three steps of a run that stores files. The first finds or makes the keys, and returns the
  // committed index that the run starts from, if there is one.
  std::optional<Index> take_up(const Archiving& archiving, const Access& access);
  // Before the first pack is written. Earlier runs' packs go if that index has no use for them.
  void open_journal(const Index& index);
  // Commits the index if there is need, and removes all else. Its packs must have been synced.
  void conclude(Index& index, bool differs);

 private:
  std::vector<ArchiveKey> open_keys(const Access& access) const;
  void open_pending(const Access& access);
  bool resumes_forced_run(const Access& access);
  // The run that made its keys has committed, but has not cleared up.
  bool is_concluding() const;
  void require_sole_writer();
  void commit(Index& index);
  void clear_up(const Index& index);
  void write_key(const char* name) const;
  std::vector<Bytes> beginnings() const;

  fs::path path_;
  const Caller& caller_;
  std::optional<WriterLock> lock_;
  // Of the four files, which no two versions share.
  std::vector<Bytes> beginnings_;
  ArchiveKey key_;
  bool key_is_new_ = false;
  bool has_bad_copy_ = false;
  // Of what open() found. The names are empty for none.
  std::size_t committed_packs_ = 0;
  std::string_view index_in_use_;
  std::string_view older_index_;
};

}  // namespace counterchain
