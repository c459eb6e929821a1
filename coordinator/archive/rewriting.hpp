#pragma once

#include "coordinator/archive/needs.hpp"
#include "coordinator/archive/pack_job.hpp"

namespace counterchain {

// Old packs whose live bytes go into one new one, end to end.
struct Merge {
  // Under whose key.
  RunId run;
  // Its scheme and segment size, which are theirs.
  Header settings{};
  std::vector<const Needs::OfPack*> sources{};
};

struct Rewritten {
  JobStats stats{};
  // The new packs, which have read back.
  std::vector<StoredPack> packs{};
  struct Move {
    std::size_t pack;
    // Where each of its live runs now starts.
    std::vector<std::uint32_t> starts;
  };
  // By the old pack's name.
  std::map<std::string, Move> moves{};
  // Of those that could not be copied.
  std::vector<std::string> problems{};
};

// Packs stay under their own run's key, since no other that the archive holds is known to be as
// secret. Only a `fresh` one, which is sealed to the keys given, takes those of several runs. One
// that cannot be opened is left out, and noted.
std::vector<Merge> plan_merges(Store& store, const std::vector<const Needs::OfPack*>& packs,
                               std::optional<RunId> fresh, std::vector<std::string>& problems);

// Has the nodes write the new packs, and read them back.
void copy_live_bytes(Store& store, std::vector<Merge> merges, const std::optional<RunKey>& fresh,
                     const ArchiveContext& context, Rewritten& rewritten);

// Makes the snapshots name the new packs, and then does the same for what they need.
void move_cells(Store& store, const Rewritten& rewritten, Needs& needs);

}  // namespace counterchain
