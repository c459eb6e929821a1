#include "coordinator/archive/cell_reader.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "common/base/letters.hpp"
#include "common/format/header/geometry.hpp"
#include "common/format/pack/compression.hpp"

namespace counterchain {
namespace {

// Opening one again takes milliseconds on a file server. But most descriptors are the program's,
// and select() takes none from 1024 on.
std::size_t most_open_packs() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 4, 1, 512);
}

}  // namespace

CellReader::CellReader(OpenPack open) : open_(std::move(open)) {}

CellReader::~CellReader() {
  packs_.forget_if([this](const auto& key) { return key.first == this; });
}

CellReader::OpenPacks& CellReader::open_packs_of_process() {
  const ForkGate gate;
  // Never freed, since a thread may still read while the process ends.
  static OpenPacks& packs = *new OpenPacks(most_open_packs());
  return packs;
}

void CellReader::read(const IndexEntry& file, std::uint64_t offset, MutableBytes out) {
  const std::uint64_t end = offset + out.size();
  std::uint64_t done = offset;
  for (auto cell = std::ranges::upper_bound(file.cells, offset, {}, &Cell::end);
       cell != file.cells.end() && cell->offset < end && done < end; ++cell) {
    const std::uint64_t from = std::max(offset, cell->offset);
    std::ranges::fill(out.subspan(done - offset, from - done), 0);
    done = std::min(end, cell->end());
    read_cell(file, *cell, from - cell->offset, out.subspan(from - offset, done - from));
  }
  std::ranges::fill(out.subspan(done - offset), 0);
}

void CellReader::read_cell(const IndexEntry& file, const Cell& cell, std::uint64_t offset,
                           MutableBytes out) {
  if (!cell.is_compressed()) {
    read_stored(cell, offset, out);
  } else if (out.size() == cell.length) {
    expand(file, cell, out);
  } else {
    const Buffer whole = cells_.get(cell, [&] {
      Buffer content(cell.length);
      expand(file, cell, content.bytes());
      return content;
    });
    copy_bytes(whole.bytes().subspan(offset, out.size()), out);
  }
}

void CellReader::expand(const IndexEntry& file, const Cell& cell, MutableBytes out) {
  const Buffer frame(cell.stored_length);
  read_stored(cell, 0, frame.bytes());
  // Making one takes longer than a small file does.
  thread_local Expander expander;
  if (!expander.expand(frame.bytes(), out)) {
    throw Error(Failure::damaged,
                escaped_text(file.path) + " has a frame that does not expand to its cell");
  }
}

void CellReader::read_stored(const Cell& cell, std::uint64_t offset, MutableBytes out) {
  for (std::size_t done = 0; done < out.size();) {
    const Buffer rest = rest_of_segment(cell.pack, cell.pack_offset + offset + done);
    const std::size_t count = std::min(rest.size(), out.size() - done);
    copy_bytes(rest.bytes().first(count), out.subspan(done));
    done += count;
  }
}

Buffer CellReader::rest_of_segment(std::uint32_t pack, std::uint64_t offset) {
  const std::pair<const CellReader*, std::uint32_t> own(this, pack);
  const std::shared_ptr<InnerFile> file = packs_.get(own, [&] { return open_(pack); });
  const Geometry geometry(file->container);
  const std::uint64_t index = geometry.segment_for(offset, file->sealed->size().value_or(0));
  const Buffer segment = segments_.get({pack, index}, [&] {
    try {
      return open_stored_segment(*file->sealed, file->container, index).plaintext;
    } catch (const Error&) {
      // Its handle may be stale, or the pack may be brought back from another copy.
      packs_.forget_if([&](const auto& key) { return key == own; });
      throw;
    }
  });
  const std::uint64_t skipped = offset - geometry.plaintext_start(index);
  if (skipped >= segment.size()) {
    throw Error(Failure::damaged, file->sealed->name() + " is shorter than the snapshot says");
  }
  return segment.part(skipped, segment.size() - skipped);
}

}  // namespace counterchain
