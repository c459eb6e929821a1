#include "common/base/letters.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/cell_reader.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {
namespace {

class Member final : public Input {
 public:
  Member(OpenArchive& archive, IndexEntry entry)
      : archive_(real_path_of(archive.store.path())), entry_(std::move(entry)) {
    for (const Cell& cell : entry_.cells) {
      const StoredPack& pack = archive.index.packs[cell.pack];
      if (!packs_.contains(cell.pack)) {
        packs_.try_emplace(cell.pack, pack, archive.store.keys().key_of(pack.run).packs);
      }
    }
  }

  std::string name() const override { return escaped_text(entry_.path); }
  std::optional<std::uint64_t> size() const override { return entry_.size; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    out = part_that_exists(offset, out);
    cells_.read(entry_, offset, out);
    return out.size();
  }

 private:
  fs::path archive_;
  IndexEntry entry_;
  // Each with its key.
  std::map<std::uint32_t, std::pair<StoredPack, Secret>> packs_;
  CellReader cells_{[this](std::uint32_t number) {
    const auto& [pack, key] = packs_.at(number);
    return open_pack_with(key, pack, archive_);
  }};
};

}  // namespace

std::unique_ptr<Input> open_member(OpenArchive& archive, std::string_view member) {
  const IndexEntry& entry = archive.index.entries[archive.index.find(member)];
  if (!S_ISREG(entry.mode)) {
    throw Error(Failure::usage,
                fmt::format("'{}' is a {}, not a file", plain_text(member), entry.type()));
  }
  return std::make_unique<Member>(archive, entry);
}

}  // namespace counterchain
