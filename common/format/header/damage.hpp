#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace counterchain {

// Neighbouring segments that fail for one reason.
struct Damage {
  enum class Cause {
    // Changed, moved, or from another file.
    segment,
    // The last segment here fails, as it also does if the file was cut or extended inside it.
    end,
    // The file stops between two segments.
    cut,
    // The sealed data is whole, but more follows it.
    extended,
    // Reading fails there.
    unreadable,
    // In an archive, a whole pack is missing, swapped or older, or has a damaged header.
    pack,
    // Likewise one of the two copies of a key file or a snapshot. No file is lost.
    copy,
    // Both copies of a snapshot, or of its key.
    snapshot,
  };

  Cause cause = Cause::segment;
  std::uint64_t first_segment = 0;
  std::uint64_t segments = 0;
  // The plaintext that is lost. After `end` or `cut`, more may be missing.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  // In an archive: the file of those bytes, unless none is hit, and what is wrong with which pack.
  // Segments are not counted there.
  std::string path{};
  std::string detail{};
  // The IDs of those that have that file so. Most of a pack's files share one list.
  std::shared_ptr<const std::vector<std::string>> snapshot_ids{};

  std::vector<std::string> snapshots() const {
    return snapshot_ids ? *snapshot_ids : std::vector<std::string>();
  }
};

std::string describe(const Damage& damage);
// As the enumerator is spelt.
std::string_view name_of(Damage::Cause cause);

}  // namespace counterchain
