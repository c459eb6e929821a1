#pragma once

#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/stock.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

struct Destination {
  // Without symbolic links.
  fs::path target;
  Checkpoints& checkpoints;
  std::shared_ptr<const Volumes> volumes;
  // Is called for each task that has ended. It throws to end the job.
  std::function<void()> note_progress;
};

// Writes the cells that are not done, and reads only the segments that hold them. Each file's item
// then says by which way. They are synced, and no worker can change them.
ArchiveOutcome unpack(Store& store, Choice& choice, const std::vector<CellUse>& uses,
                      const Destination& destination, const ArchiveContext& context);

// Throws if damage may only be what a reader has met of another's `prune` or `rekey`.
void rule_out_a_change(const Store& store, const std::vector<Damage>& damage);

}  // namespace counterchain
