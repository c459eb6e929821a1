#pragma once

#include <map>

#include "common/base/caller.hpp"
#include "common/format/header/damage.hpp"
#include "common/task/result.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// What is lost of packs, and what that means for files.
class Losses {
 public:
  void add(const StoredPack& pack, const Result& result);
  // It cannot be opened.
  void add_whole(const StoredPack& pack, const Error& error);

  bool hit(const StoredPack& pack) const { return by_pack_.contains(pack.name); }
  // Appends what is lost of that file, in order. A frame is lost whole.
  void add_damage_to(const IndexEntry& file, const IndexHead& index, std::vector<Damage>& damage);
  // Of those that no call of that has met.
  void warn_of_the_rest(const Caller& caller) const;

 private:
  struct Loss {
    Damage::Cause cause;
    std::string detail;
    bool has_hit = false;
  };
  struct OfPack {
    // By start and end.
    std::map<std::pair<std::uint64_t, std::uint64_t>, Loss> losses;
    std::uint64_t longest = 0;
  };
  void add(const StoredPack& pack, const Range& range, Loss loss);

  std::map<std::string, OfPack> by_pack_;
};

}  // namespace counterchain
