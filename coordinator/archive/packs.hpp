#pragma once

#include "common/task/result.hpp"
#include "coordinator/archive/key_file.hpp"
#include "coordinator/archive/sealed_files.hpp"

namespace counterchain {

// The files in an archive's folder of packs.

fs::path path_of(const StoredPack& pack, const fs::path& archive);
// That of a sealed file's header, which is not checked.
Digest mac_at(const fs::path& file);
// By its name, its size and that, so with no key.
bool is_in_place(const StoredPack& pack, const fs::path& archive);

// Throws unless it is the very one that the snapshot names.
std::unique_ptr<InnerFile> open_pack_with(const Secret& key, const StoredPack& pack,
                                          const fs::path& archive);

// One attempt at writing a pack, under a name and a file key that no other has. Until it is put in
// place, it has a temporary name, which goes when this does.
class NewPack {
 public:
  NewPack(const fs::path& archive, const RunKey& key, const SchemeNames& scheme,
          std::uint64_t segment_size, Cleanups* cleanups);

  const KeyedHeader& header() const { return header_; }
  const StoredPack& stored() const { return stored_; }
  const fs::path& temporary_path() const { return temporary_; }

  // Workers in that group can then write it.
  void create_for_workers(std::optional<gid_t> group);
  // Once it is written.
  void take_sizes(const Result& result);
  // Syncs and names it. From any thread.
  void put_in_place() const;

 private:
  KeyedHeader header_;
  StoredPack stored_;
  fs::path temporary_;
  Cleanup removal_;
  std::optional<mode_t> final_mode_;
};

}  // namespace counterchain
