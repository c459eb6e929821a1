#include "coordinator/archive/packs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/format/header/geometry.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/io/naming.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {

fs::path path_of(const StoredPack& pack, const fs::path& archive) {
  return archive / packs_name / pack.name;
}

bool is_in_place(const StoredPack& pack, const fs::path& archive) {
  std::error_code ignored;
  return fs::file_size(path_of(pack, archive), ignored) == pack.stored_size;
}

std::unique_ptr<InnerFile> open_pack(const StoredPack& pack, const fs::path& archive,
                                     const Secret& key) {
  const fs::path path = path_of(pack, archive);
  if (!is_there(path) && errno == ENOENT) {
    throw Error(Failure::damaged, path.string() + " is missing",
                "an update may have replaced it since the archive was opened");
  }
  auto file = std::make_unique<InnerFile>(path, key);
  if (mac_in_header(file->header.bytes) != pack.mac) {
    throw Error(Failure::damaged, path.string() + " has been swapped for another or an older pack");
  }
  return file;
}

NewPack::NewPack(const fs::path& archive, const Secret& key, const Scheme& scheme,
                 std::uint64_t segment_size, std::uint64_t size, Cleanups* cleanups)
    : header_(create_header(scheme.names(), segment_size, UserKey(key))),
      stored_{to_hex(Secret::random(16).view()), size,
              Geometry(scheme, segment_size, header_.bytes.size()).file_size_for(size),
              mac_in_header(header_.bytes)},
      temporary_(archive / packs_name / temporary_file_name(stored_.name)),
      removal_(Cleanup::remove(cleanups, temporary_)) {}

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
