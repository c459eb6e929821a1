#pragma once

#include "coordinator/archive/archive_key.hpp"

namespace counterchain {

// The files in an archive's folder of packs.

fs::path path_of(const StoredPack& pack, const fs::path& archive);
// By its name and size alone.
bool is_in_place(const StoredPack& pack, const fs::path& archive);

// Throws unless it is the very one that the index names.
std::unique_ptr<InnerFile> open_pack(const StoredPack& pack, const fs::path& archive,
                                     const Secret& key);

// One attempt at writing a pack, under a name and a file key that no other has. Until it is put in
// place, it has a temporary name, which goes when this does.
class NewPack {
 public:
  NewPack(const fs::path& archive, const Secret& key, const Scheme& scheme,
          std::uint64_t segment_size, std::uint64_t size, Cleanups* cleanups);

  const KeyedHeader& header() const { return header_; }
  const StoredPack& stored() const { return stored_; }
  const fs::path& temporary_path() const { return temporary_; }

  // Workers in that group can then write it.
  void create_for_workers(std::optional<gid_t> group);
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
