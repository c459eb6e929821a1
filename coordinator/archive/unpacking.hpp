#pragma once

#include <set>
#include <unordered_map>

#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// Entries of an index, in its order. Each is known by its place among them.
struct Choice {
  const Index& index;
  std::vector<std::size_t> numbers{};
  // For each, the place of its first hard link, or else its own.
  std::vector<std::size_t> originals{};
  std::unordered_map<std::uint32_t, std::size_t> first_links{};

  std::size_t size() const { return numbers.size(); }
  const IndexEntry& operator[](std::size_t place) const { return index.entries[numbers[place]]; }
  // Of hard links, only the first has.
  bool has_data(std::size_t place) const {
    return originals[place] == place && !(*this)[place].cells.empty();
  }
  void add(std::size_t number) {
    const std::uint32_t link = index.entries[number].link;
    originals.push_back(link == 0 ? size() : first_links.emplace(link, size()).first->second);
    numbers.push_back(number);
  }
};

// Where their data goes: each to a file that is named after its place.
struct Destination {
  fs::path directory;
  // Is called before any of the data, if workers are to write it.
  std::function<void()> prepare_for_workers{};
  // Those that the coordinator writes itself, under names that no worker knows.
  std::set<std::size_t> rewritten{};

  std::string name_of(std::size_t place) const {
    return temporary_file_name(std::to_string(place) + (rewritten.contains(place) ? "-again" : ""));
  }
};

// Reads only the segments that hold those entries. The files are then synced, and no worker can
// change them.
ArchiveOutcome unpack(Store& store, const Choice& chosen, Destination& destination,
                      const ArchiveContext& context);

// Throws if damage may only be what a reader has met of another's `prune` or `rekey`.
void rule_out_a_change(const Store& store, const std::vector<Damage>& damage);

}  // namespace counterchain
