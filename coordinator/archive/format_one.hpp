#pragma once

#include "coordinator/archive/key_file.hpp"

namespace counterchain {

// The one state of an archive of format 1, as the run that stands for it.
struct FormatOne {
  // It opens the index, and is the only run in its file.
  KeyFile key_file;
  // The copy with the highest generation that is authentic.
  fs::path index;

  const RunKey& key() const { return key_file.runs.at(format_one_id); }
};

FormatOne open_format_one(const fs::path& archive, const Unlocker& unlocker, const Caller& caller);

// Takes the journal's name for a file, which makes every program of format 1 fail before it deletes
// the packs that its index does not name.
void bar_format_one_writers(const fs::path& archive, const Caller& caller);

void remove_format_one_files(const fs::path& archive);

}  // namespace counterchain
