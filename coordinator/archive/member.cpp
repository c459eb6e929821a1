#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "common/base/letters.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {
namespace {

class Member final : public Input {
 public:
  Member(const OpenArchive& archive, IndexEntry entry)
      : archive_(real_path_of(archive.store.path())),
        key_(archive.store.key().packs),
        entry_(std::move(entry)) {
    for (const Extent& extent : entry_.extents) {
      packs_.emplace(extent.pack, archive.index.packs[extent.pack]);
    }
  }

  std::string name() const override { return escaped_text(entry_.path); }
  std::optional<std::uint64_t> size() const override { return entry_.size; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    out = part_that_exists(offset, out);
    std::ranges::fill(out, 0);
    const std::uint64_t end = offset + out.size();
    for (auto extent = std::ranges::upper_bound(entry_.extents, offset, {}, &Extent::end);
         extent != entry_.extents.end() && extent->offset < end; ++extent) {
      const std::uint64_t from = std::max(offset, extent->offset);
      const MutableBytes share = out.subspan(from - offset, std::min(end, extent->end()) - from);
      if (pack(extent->pack)
              ->plaintext->read(extent->pack_offset + (from - extent->offset), share) !=
          share.size()) {
        throw Error(Failure::damaged, "a pack of " + name() + " is shorter than the index says");
      }
    }
    return out.size();
  }

 private:
  std::shared_ptr<InnerFile> pack(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(open_, number, &Open::first); found != open_.end()) {
      return found->second;
    }
    constexpr std::size_t most_open = 4;
    open_.emplace_front(number, open_pack(packs_.at(number), archive_, key_));
    open_.resize(std::min(open_.size(), most_open));
    return open_.front().second;
  }

  using Open = std::pair<std::size_t, std::shared_ptr<InnerFile>>;

  fs::path archive_;
  Secret key_;
  IndexEntry entry_;
  std::map<std::size_t, StoredPack> packs_;
  std::mutex mutex_;
  std::deque<Open> open_;
};

}  // namespace

std::unique_ptr<Input> open_member(const OpenArchive& archive, std::string_view member) {
  const IndexEntry& entry = archive.index.entries[archive.index.find(member)];
  if (!S_ISREG(entry.mode)) {
    throw Error(Failure::usage,
                fmt::format("'{}' is a {}, not a file", plain_text(member), entry.type()));
  }
  return std::make_unique<Member>(archive, entry);
}

}  // namespace counterchain
