#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "common/base/hash.hpp"
#include "coordinator/io/attributes.hpp"

namespace counterchain {

inline constexpr std::uint64_t max_entries = 10'000'000;
inline constexpr std::size_t max_path_size = 32 * kibibyte;

struct StoredPack {
  std::string name;
  // Of its plaintext, and of its file.
  std::uint64_t size = 0;
  std::uint64_t stored_size = 0;
  // Its header's, which no other sealed file has.
  Digest mac{};
};

struct Range {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  std::uint64_t end() const { return offset + length; }
};

// Where a range of a file is stored.
struct Extent : Range {
  std::size_t pack = 0;
  std::uint64_t pack_offset = 0;
};

// What most entries lack.
struct Extras {
  std::string target{};
  Attributes attributes{};
  // Of a directory or a lone file, where its file system keeps them from one mount to the next.
  // Files made in one tick share their times, so only this tells one source from its twin.
  std::uint64_t inode = 0;
  // A disk was mounted on this directory.
  bool is_mount_point = false;

  bool operator==(const Extras&) const = default;
};

inline const Extras no_extras;

// A file, a directory or a symbolic link.
struct IndexEntry {
  // Empty for the root.
  std::string path;
  // With its type.
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
  // Shared by the hard links of one file. Zero for none.
  std::uint32_t link = 0;
  std::uint64_t size = 0;
  timespec modified{};
  std::int64_t changed_nanoseconds = 0;
  // In order. What lies between them is a hole.
  std::vector<Extent> extents{};
  std::shared_ptr<const Extras> extras{};

  void take_status(const struct stat& status);
  FileStamp stamp() const { return {size, nanoseconds_of(modified), changed_nanoseconds}; }
  bool has_status_of(const IndexEntry& other) const;
  // Its extras, which are empty if it has none.
  const Extras& more() const { return extras ? *extras : no_extras; }
  std::uint64_t inode() const { return more().inode; }
  bool may_have_inode(std::uint64_t number) const { return inode() == 0 || inode() == number; }
  // "file", "directory" or "symlink".
  std::string_view type() const;
  // Where all files have one label or ACL, they share it.
  void set_extras(Extras own, std::shared_ptr<const Extras>& latest);
};

struct Index {
  std::uint64_t generation = 0;
  std::vector<StoredPack> packs{};
  // In the order of comes_before().
  std::deque<IndexEntry> entries{};

  std::optional<std::size_t> number_of(std::string_view path) const;
  // The number after that entry and all that lies in it.
  std::size_t end_of(std::size_t number) const;
  // By a path as a user writes it, or as `list` shows it. Throws if there is none.
  std::size_t find(std::string_view member) const;
  // A lone file's own inode number, or else that of the file's directory. Zero for none.
  std::uint64_t origin_of(const IndexEntry& file) const;
  // How many bytes of each pack are in use.
  std::vector<std::uint64_t> live_bytes() const;
  std::vector<bool> packs_in_use() const;
  void forget_unused_packs();
};

// Depth first, and by bytes within a directory.
bool comes_before(std::string_view a, std::string_view b);

// Without empty names and dots.
std::string normal_path(std::string_view path);

}  // namespace counterchain
