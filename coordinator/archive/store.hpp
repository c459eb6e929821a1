#pragma once

#include "coordinator/archive/archive_key.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/archive/lock.hpp"

namespace counterchain {

struct BadCopy {
  std::string problem;
  // As an interrupted commit leaves it.
  bool is_behind = false;
};

// An archive's keys and its index, each kept twice, and the steps that change them.
class Store {
 public:
  enum class Use { reading, writing };
  Store(std::filesystem::path path, Use use, const Caller& caller);

  const std::filesystem::path& path() const { return path_; }
  const ArchiveKey& key() const { return key_; }

  // One of these three finds the keys. This gives the newest state that is authentic.
  Index open(const Access& access);
  // Those of a run that has not committed.
  void open_pending(const Access& access);
  void make_new(const Credentials& credentials);
  // Before the first pack is written.
  void open_journal();

  // The run that made its keys has committed, but has not cleared up.
  bool is_concluding() const;
  // What is wrong with the copies that open() did not use.
  std::vector<BadCopy> bad_copies() const;
  bool was_changed_by_another() const { return beginnings() != beginnings_; }

  void require_sole_writer();
  // Its packs must have been synced.
  void commit(Index& index);
  // Removes all that the committed index does not name.
  void clear_up(const Index& index);
  void rekey(Index& index, const Credentials& credentials);

 private:
  std::vector<ArchiveKey> open_keys(const Access& access) const;
  void write_key(const char* name) const;
  std::vector<Bytes> beginnings() const;

  std::filesystem::path path_;
  const Caller& caller_;
  std::optional<WriterLock> lock_;
  // Of the four files, which no two versions share.
  std::vector<Bytes> beginnings_;
  ArchiveKey key_;
  bool key_is_new_ = false;
  const char* index_in_use_ = nullptr;
  const char* older_index_ = nullptr;
};

}  // namespace counterchain
