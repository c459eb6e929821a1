#pragma once

#include "common/format/header/header.hpp"

// Those of the engine's settings that the archive acts on. Fields are named after the flags.
namespace counterchain {

struct Sealing {
  SchemeNames scheme{};
  std::uint64_t segment_size = default_segment_size;
  bool allow_weak = false;
};

struct Archiving {
  // Of the packs that this run makes.
  Sealing sealing{};
  bool update = false;
  // --delete.
  bool delete_missing = false;
  bool force = false;
  std::vector<std::string> exclude{};
  // Let `delete_missing` or `force` drop the files of a disk that is not mounted.
  bool drop_missing_disks = false;
};

struct Extracting {
  // Files and directories. None for all.
  std::vector<std::string> members{};
  // Keep damaged files, with zeros for what is lost, and list them in the report.
  bool salvage = false;
  bool force = false;
};

}  // namespace counterchain
