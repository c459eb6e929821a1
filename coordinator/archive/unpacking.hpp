#pragma once

#include "common/container/damage.hpp"
#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// Where the data of the chosen entries goes: each to a file that is named after its place among
// them.
struct Destination {
  std::filesystem::path directory;
  // Is called before any of the data, if workers are to write it.
  std::function<void()> prepare_for_workers;

  static std::string name_of(std::size_t place) {
    return temporary_file_name(std::to_string(place));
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

// Reads only the segments that hold those entries. Of hard links, it writes the first.
Unpacked unpack(const Store& store, const Index& index, const std::vector<std::size_t>& chosen,
                const Destination& destination, const Workplace& workplace);

// Checks every segment of every pack.
Unpacked verify_packs(const Store& store, const Index& index, const Workplace& workplace);

}  // namespace counterchain
