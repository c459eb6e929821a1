#pragma once

#include <set>

#include "common/container/damage.hpp"
#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// Where the data of the chosen entries goes: each to a file that is named after its place among
// them.
struct Destination {
  std::filesystem::path directory;
  // Is called before any of the data, if workers are to write it.
  std::function<void()> prepare_for_workers{};
  // Those that were written a second time, under names that no worker knows.
  std::set<std::size_t> rewritten{};

  std::string name_of(std::size_t place) const {
    return temporary_file_name(std::to_string(place) + (rewritten.contains(place) ? "-again" : ""));
  }
};

struct Unpacked {
  JobStats stats;
  std::uint64_t segments = 0;
  // In the order of the entries, then what has hit no file.
  std::vector<Damage> damage;
};

// For each of the chosen entries, the place among them of its first hard link, or else its own.
std::vector<std::size_t> originals_among(const std::vector<std::size_t>& chosen,
                                         const Index& index);

// Reads only the segments that hold those entries. Of hard links, it writes the first. The
// files are then synced, and no worker can change them.
Unpacked unpack(const Store& store, const Index& index, const std::vector<std::size_t>& chosen,
                Destination& destination, const Workplace& workplace);

// Checks every segment of every pack.
Unpacked verify_packs(const Store& store, const Index& index, const Workplace& workplace);

}  // namespace counterchain
