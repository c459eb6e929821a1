#pragma once

#include "coordinator/archive/choice.hpp"
#include "coordinator/archive/progress.hpp"

namespace counterchain {

// A cell of a chosen entry.
struct CellUse {
  const Cell* cell;
  std::uint32_t entry;
  // An earlier run has stored it.
  bool is_done = false;
};

// By pack, and by their places in it. Progress counts them in this order.
std::vector<CellUse> uses_of(const Choice& choice);

// Goes through what an earlier run has staged. It marks the entries and the uses that both its
// record and the files bear out, and removes all else. Returns the progress that then holds.
RestoreProgress take_stock(Choice& choice, std::vector<CellUse>& uses,
                           const RestoreProgress& recorded);

// For a run that is to go on with the naming: whether each entry is still as that run has left it,
// staged or named. The ctime is that of its plan.
bool are_all_as_they_were_left(Choice& choice, std::int64_t planned_nanoseconds);

}  // namespace counterchain
