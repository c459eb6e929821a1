#include "coordinator/archive/archive.hpp"

#include "coordinator/archive/selection.hpp"

namespace counterchain {

OpenArchive::OpenArchive(const fs::path& path, std::string_view snapshot, const Access& access,
                         const Caller& caller)
    : store(require_committed(path), Store::Use::reading, access, caller),
      index(store.open(select_snapshot(store, snapshot))->reader.rest()) {}

std::vector<Snapshot> list_snapshots(Store& store) {
  std::vector<Snapshot> all;
  std::optional<Error> problem;
  for (const RunId id : require_snapshots(store)) {
    try {
      all.push_back(summary_of(store, store.head_of(id)));
    } catch (const Error& error) {
      problem = error;
      all.push_back({.id = id.text(), .problem = error.what()});
    }
  }
  if (problem && std::ranges::none_of(all, &std::string::empty, &Snapshot::problem)) {
    throw Error(*problem);
  }
  return all;
}

}  // namespace counterchain
