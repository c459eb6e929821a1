#pragma once

#include <future>

#include "coordinator/archive/packs.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// A record says what one finished pack holds, so that a later run can go on from it. Each is a file
// of its own, since some mounts cannot append.
struct RecordName {
  RunId run;
  std::string pack;

  fs::path path_in(const fs::path& archive) const;
};

std::vector<RecordName> records_in(const fs::path& archive);
// The journal's folder goes with the last of them.
void remove_records(const Store& store, const std::vector<RecordName>& records);

// What runs that were cut off have stored of a source.
struct Recorded {
  // In order. A file comes once for each of its packs.
  std::deque<IndexEntry> files;
  // Whether or not they were of use.
  std::vector<RecordName> records;
};

// Of the index's source. The index gets their packs, and their fingerprints' keys if it has none.
Recorded read_journal(Store& store, Index& index);

// Puts finished packs in place, and records them. The waiting for the disk is done on other
// threads.
class Journal {
 public:
  Journal(const Store& store, const RunKey& key) : store_(store), key_(key) {}

  // The files' cells are all in that pack, whose number they need not have.
  void record(std::unique_ptr<NewPack> pack, const IndexHead& run, std::deque<IndexEntry> files);
  // Until all are in place.
  void finish() { wait_until_fewer_than(1); }

 private:
  void wait_until_fewer_than(std::size_t count);

  struct Recording {
    std::unique_ptr<NewPack> pack;
    std::future<void> done;
  };

  const Store& store_;
  const RunKey& key_;
  std::deque<Recording> recordings_;
};

}  // namespace counterchain
