#include "coordinator/archive/packs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/base/naming.hpp"
#include "common/format/header/geometry.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/io/replacement.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {

fs::path path_of(const StoredPack& pack, const fs::path& archive) {
  return archive / packs_name / pack.name;
}

Digest mac_at(const fs::path& file) {
  return mac_in_header(read_header(*open_regular_file(file)).bytes);
}

bool is_in_place(const StoredPack& pack, const fs::path& archive) {
  return or_nothing([&] {
    const File file = File::open(fmt::format("{}/{}/{}", archive.native(), packs_name, pack.name),
                                 O_RDONLY | O_NONBLOCK);
    // A pack's header has one slot, and so is shorter. Each run does this for every pack.
    std::array<std::uint8_t, 512> room;
    const MutableBytes start = MutableBytes(room).first(std::min(room.size(), pack.stored_size));
    return std::cmp_equal(file.status().st_size, pack.stored_size) &&
           starts_with_header(start.first(file.read(start, 0)), pack.mac);
  });
}

std::unique_ptr<InnerFile> open_pack_with(const Secret& key, const StoredPack& pack,
                                          const fs::path& archive) {
  const fs::path path = path_of(pack, archive);
  std::unique_ptr<InnerFile> file;
  try {
    file = std::make_unique<InnerFile>(path, key);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::no_such_file) {
      throw;
    }
    throw Error(Failure::damaged, path.string() + " is missing",
                {"{} may have rewritten it since the archive was opened", Subcommand{"prune"}});
  }
  if (mac_in_header(file->header.bytes) != pack.mac) {
    throw Error(Failure::damaged, path.string() + " has been swapped for another or an older pack");
  }
  if (Geometry(file->container).file_size_for(pack.size) > pack.stored_size) {
    throw Error(Failure::damaged, path.string() + " is too short for the cells that are named");
  }
  return file;
}

NewPack::NewPack(const fs::path& archive, const RunKey& key, const SchemeNames& scheme,
                 std::uint64_t segment_size, Cleanups* cleanups)
    : header_(create_header({scheme, segment_size}, {.keys = {UserKey(key.packs)}})),
      stored_{.name = to_hex(Secret::random(12).view()),
              .run = key.id,
              .mac = mac_in_header(header_.bytes)},
      temporary_(archive / packs_name / temporary_file_name(stored_.name)),
      removal_(Cleanup::remove(cleanups, temporary_)) {}

void NewPack::take_sizes(const Result& result) {
  stored_.stored_size = result.stored_size;
  for (const CellResult& cell : result.cells) {
    stored_.size += cell.stored_length;
  }
}

void NewPack::create_for_workers(std::optional<gid_t> group) {
  final_mode_ = open_to_group(create_file(temporary_), group, 0660);
}

void NewPack::put_in_place() const {
  const fs::path path = temporary_.parent_path() / stored_.name;
  if (final_mode_) {
    chmod(temporary_.c_str(), *final_mode_);
  }
  const File file = File::open(temporary_, O_RDONLY);
  file.sync();
  file.leave_cache();
  check_stored_size(temporary_, stored_.stored_size, path);
  if (rename(temporary_.c_str(), path.c_str()) != 0) {
    throw_system_error("cannot create " + path.string());
  }
  file.sync();
  check_stored_size(path, stored_.stored_size, path);
}

}  // namespace counterchain
