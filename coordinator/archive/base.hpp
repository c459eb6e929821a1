#pragma once

#include "coordinator/archive/store.hpp"

namespace counterchain {

// The snapshot that a run builds on.
struct Base {
  std::optional<RunId> id{};
  // The copy that was read.
  fs::path file{};
  Index index{};
};

struct BaseWish {
  std::string host;
  std::string source;
  // A run that keeps what has left its source must take the newest. Any other takes the one that is
  // most like its own.
  bool is_newest;
  // Otherwise it throws if the only reason for having none is damage.
  bool may_be_lost;
};

// Warns of those that it passes over.
Base find_base(Store& store, const BaseWish& wish);

}  // namespace counterchain
