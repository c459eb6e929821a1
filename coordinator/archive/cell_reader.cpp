#include "coordinator/archive/cell_reader.hpp"

#include <algorithm>

#include "common/base/letters.hpp"
#include "common/format/pack/compression.hpp"

namespace counterchain {

void CellReader::read(const IndexEntry& file, std::uint64_t offset, MutableBytes out) {
  std::ranges::fill(out, 0);
  const std::uint64_t end = offset + out.size();
  for (auto cell = std::ranges::upper_bound(file.cells, offset, {}, &Cell::end);
       cell != file.cells.end() && cell->offset < end; ++cell) {
    const std::uint64_t from = std::max(offset, cell->offset);
    const MutableBytes share = out.subspan(from - offset, std::min(end, cell->end()) - from);
    if (cell->is_compressed()) {
      copy_bytes(expanded(*cell, file).bytes().subspan(from - cell->offset, share.size()), share);
    } else {
      read_stored(*cell, from - cell->offset, share);
    }
  }
}

void CellReader::read_stored(const Cell& cell, std::uint64_t offset, MutableBytes out) {
  std::unique_lock lock(mutex_);
  auto found =
      std::ranges::find_if(packs_, [&](const auto& each) { return each.first == cell.pack; });
  if (found == packs_.end()) {
    constexpr std::size_t most_open = 4;
    packs_.emplace_front(cell.pack, open_(cell.pack));
    packs_.resize(std::min(packs_.size(), most_open));
    found = packs_.begin();
  }
  const std::shared_ptr<InnerFile> pack = found->second;
  lock.unlock();
  if (pack->plaintext->read(cell.pack_offset + offset, out) != out.size()) {
    throw Error(Failure::damaged, pack->sealed->name() + " is shorter than the snapshot says");
  }
}

Buffer CellReader::expanded(const Cell& cell, const IndexEntry& file) {
  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find(cells_, cell, &std::pair<Cell, Buffer>::first);
      found != cells_.end()) {
    return found->second;
  }
  lock.unlock();
  const Buffer frame(cell.stored_length);
  read_stored(cell, 0, frame.bytes());
  Buffer content(cell.length);
  if (!Expander().expand(frame.bytes(), content.bytes())) {
    throw Error(Failure::damaged,
                escaped_text(file.path) + " has a frame that does not expand to its cell");
  }
  lock.lock();
  // Enough for as many threads to read in small steps, each in its own place.
  constexpr std::size_t most_kept = 16;
  cells_.emplace_front(cell, content);
  cells_.resize(std::min(cells_.size(), most_kept));
  return content;
}

}  // namespace counterchain
