#pragma once

#include <variant>

#include "coordinator/archive/format_one.hpp"

namespace counterchain {

// The keys of an archive's runs. A key file is opened when it is first needed.
class KeyRing {
 public:
  KeyRing(fs::path archive, const Access& access, const Caller& caller);

  const Unlocker& unlocker() const { return unlocker_; }
  const Stored<KeyFileName>& files() const { return files_; }
  // Lists the files again. With `is_format_one`, the first run's key is that of format 1.
  void reload(bool is_format_one);

  // These throw why they cannot.
  const KeyFile& open(const KeyFileName& name);
  const KeyFile& holder_of(RunId run);
  const RunKey& key_of(RunId run) { return holder_of(run).runs.at(run); }
  const FormatOne& format_one();

  // As far as can be told without opening that run's own file.
  bool holds(RunId run);
  // It opens no file that could not prove it.
  bool is_proven(RunId run);
  // Those that open() has given.
  std::vector<const KeyFile*> opened() const;

  // Than that of format 1, by the labels of the slots.
  bool has_later_run_with_a_secret() const;
  // Of the newest file that has a sound header, or none. No key has authenticated them.
  std::vector<KeySlot> newest_slots() const;

 private:
  std::vector<KeyFileName> files_for(RunId run) const;
  void rule_out_a_rival_to(const KeyFile& file);

  fs::path archive_;
  const Caller& caller_;
  Unlocker unlocker_;
  Stored<KeyFileName> files_;
  std::vector<KeyFileName> bundles_;
  std::map<KeyFileName, std::variant<KeyFile, Error>> tried_;
  bool is_format_one_ = false;
  std::optional<FormatOne> format_one_;
};

}  // namespace counterchain
