#include "coordinator/archive/losses.hpp"

#include <algorithm>

namespace counterchain {

void Losses::add(const StoredPack& pack, const Range& range, Loss loss) {
  OfPack& own = by_pack_[pack.name];
  own.losses.emplace(std::pair(range.offset, range.end()), std::move(loss));
  own.longest = std::max(own.longest, range.length);
}

void Losses::add(const StoredPack& pack, const Result& result) {
  for (const Fault& fault : result.faults) {
    add(pack, {fault.offset, fault.length},
        {fault.kind == Fault::Kind::forged ? Damage::Cause::segment : Damage::Cause::unreadable,
         fault.cause});
  }
}

void Losses::add_whole(const StoredPack& pack, const Error& error) {
  add(pack, {0, pack.size},
      {error.failure() == Failure::io ? Damage::Cause::unreadable : Damage::Cause::pack,
       error.what()});
}

void Losses::add_damage_to(const IndexEntry& file, const IndexHead& index,
                           std::vector<Damage>& damage) {
  const std::size_t start = damage.size();
  const auto note = [&](const Range& lost, Loss& loss) {
    loss.has_hit = true;
    Damage* last = damage.size() > start ? &damage.back() : nullptr;
    if (last != nullptr && last->offset + last->length >= lost.end()) {
      return;
    }
    if (last != nullptr && last->detail == loss.detail &&
        last->offset + last->length >= lost.offset) {
      last->length = lost.end() - last->offset;
    } else {
      damage.push_back({loss.cause, 0, 0, lost.offset, lost.length, file.path, loss.detail});
    }
  };
  for (const Cell& cell : file.cells) {
    const auto found = by_pack_.find(index.packs[cell.pack].name);
    if (found == by_pack_.end()) {
      continue;
    }
    auto& [losses, longest] = found->second;
    const std::uint64_t offset = cell.pack_offset;
    for (auto loss = losses.lower_bound({offset - std::min(offset, longest), 0});
         loss != losses.end() && loss->first.first < cell.pack_end(); ++loss) {
      const std::uint64_t from = std::max(loss->first.first, offset);
      if (const std::uint64_t to = std::min(loss->first.second, cell.pack_end()); from < to) {
        note(cell.is_compressed() ? Range{cell.offset, cell.length}
                                  : Range{cell.offset + (from - offset), to - from},
             loss->second);
      }
    }
  }
}

void Losses::warn_of_the_rest(const Caller& caller) const {
  for (const auto& [name, own] : by_pack_) {
    const auto unused =
        std::ranges::find_if(own.losses, [](const auto& loss) { return !loss.second.has_hit; });
    if (unused != own.losses.end()) {
      caller.tell(Notice::warning, unused->second.detail + ", in a part that is not in use");
    }
  }
}

}  // namespace counterchain
