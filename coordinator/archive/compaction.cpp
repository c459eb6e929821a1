#include <map>

#include "coordinator/archive/packing.hpp"
#include "coordinator/archive/packs.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {
namespace {

// By their range in the pack. Hard links share one.
using LiveExtents = std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Extent*>>;

// The job's may be one that only a worker has, or be for another cipher than an old pack's.
std::string_view kernel_for(const Scheme& scheme, std::string_view wanted) {
  return or_nothing([&] { return &select_kernel(scheme.cipher(), wanted); }) ? wanted : auto_kernel;
}

StoredPack rewritten(const StoredPack& old, const LiveExtents& live, const Store& store,
                     const ArchiveContext& context) {
  const std::unique_ptr<InnerFile> from = open_pack(old, store.path(), store.key().packs);
  std::uint64_t size = 0;
  for (const auto& [range, extents] : live) {
    size += range.second;
  }
  const NewPack pack(store.path(), store.key().packs, from->container.scheme,
                     from->container.segment_size, size, context.caller.cleanups);
  File file = create_file(pack.temporary_path());
  SealedWriter writer(
      container_of(pack.header()),
      [&](std::uint64_t offset, ByteView bytes) { file.write(bytes, offset); },
      kernel_for(from->container.scheme, context.kernel));
  for (const auto& [range, extents] : live) {
    const auto [offset, length] = range;
    for (std::uint64_t done = 0; done < length; done += mebibyte) {
      context.caller.pulse();
      writer.add(
          from->plaintext->take(offset + done, std::min(length - done, mebibyte), 0).bytes());
    }
  }
  writer.finish();
  file.close();
  pack.put_in_place();
  return pack.stored();
}

}  // namespace

bool compact(Index& index, const Store& store, const ArchiveContext& context) {
  const std::vector<std::uint64_t> live_bytes = index.live_bytes();
  std::map<std::size_t, LiveExtents> wasteful;
  for (IndexEntry& entry : index.entries) {
    for (Extent& extent : entry.extents) {
      if (2 * live_bytes[extent.pack] < index.packs[extent.pack].size) {
        wasteful[extent.pack][{extent.pack_offset, extent.length}].push_back(&extent);
      }
    }
  }
  bool changed = false;
  for (const auto& [number, live] : wasteful) {
    try {
      index.packs[number] = rewritten(index.packs[number], live, store, context);
    } catch (const Error& error) {
      context.caller.tell(Notice::warning,
                          std::string("cannot free unused space: ") + error.what());
      continue;
    }
    std::uint64_t offset = 0;
    for (const auto& [range, extents] : live) {
      for (Extent* extent : extents) {
        extent->pack_offset = offset;
      }
      offset += range.second;
    }
    changed = true;
  }
  return changed;
}

}  // namespace counterchain
