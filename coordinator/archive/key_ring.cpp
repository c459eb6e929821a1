#include "coordinator/archive/key_ring.hpp"

#include <ranges>
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/sealed_files.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {
namespace {

// None if neither copy has a sound header with that purpose.
std::vector<KeySlot> slots_at(const fs::path& path, std::string_view purpose) {
  for (const fs::path& copy : {path, twin_of(path)}) {
    const Header header = or_nothing([&] { return read_header(*open_regular_file(copy)).header; });
    if (header.purpose == purpose && !header.slots.empty()) {
      return header.slots;
    }
  }
  return {};
}

}  // namespace

KeyRing::KeyRing(fs::path archive, const Access& access, const Caller& caller)
    : archive_(std::move(archive)), caller_(caller), unlocker_(access, caller) {}

void KeyRing::reload(bool is_format_one) {
  is_format_one_ = is_format_one;
  files_ = key_files_in(archive_);
  bundles_.clear();
  std::ranges::copy_if(files_.all, std::back_inserter(bundles_), &KeyFileName::is_bundle);
  tried_.clear();
}

const KeyFile& KeyRing::open(const KeyFileName& name) {
  if (!tried_.contains(name)) {
    caller_.pulse();
    try {
      tried_.emplace(name, read_key_file(archive_, name, unlocker_));
    } catch (const Error& error) {
      tried_.emplace(name, error);
    }
  }
  const auto& outcome = tried_.at(name);
  if (const auto* error = std::get_if<Error>(&outcome)) {
    throw Error(*error);
  }
  return std::get<KeyFile>(outcome);
}

const FormatOne& KeyRing::format_one() {
  return format_one_ ? *format_one_
                     : format_one_.emplace(open_format_one(archive_, unlocker_, caller_));
}

// Those that may hold it, the newest first.
std::vector<KeyFileName> KeyRing::files_for(RunId run) const {
  std::vector<KeyFileName> names;
  std::ranges::copy_if(std::views::reverse(bundles_), std::back_inserter(names),
                       [&](const KeyFileName& bundle) { return bundle.id > run; });
  if (files_.has({run})) {
    names.push_back({run});
  }
  return names;
}

// Either may have been planted, and taking the wrong one would cost the other.
void KeyRing::rule_out_a_rival_to(const KeyFile& file) {
  const FormatOne* old = or_nothing([&] { return &format_one(); });
  if (old != nullptr && old->key().packs != file.runs.at(format_one_id).packs) {
    throw Error(Failure::usage,
                file.path.string() + " and " + old->key_file.path.string() +
                    " give different keys for the state of format 1",
                "remove the one that is not yours, with its copy, and for the second its index");
  }
}

// A planted file must not hide a proven one.
const KeyFile& KeyRing::holder_of(RunId run) {
  const KeyFile* unproven = nullptr;
  std::optional<Error> problem;
  for (const KeyFileName& name : files_for(run)) {
    try {
      const KeyFile& file = open(name);
      if (const auto found = file.runs.find(run); found != file.runs.end()) {
        if (found->second.is_proven) {
          return file;
        }
        unproven = unproven == nullptr ? &file : unproven;
      }
    } catch (const Error& error) {
      problem = error;
    }
  }
  if (unproven != nullptr) {
    if (is_format_one_ && run == format_one_id) {
      rule_out_a_rival_to(*unproven);
    }
    return *unproven;
  }
  // Only now, since later snapshots may need that run's key when stray files claim its name.
  if (is_format_one_ && run == format_one_id) {
    return format_one().key_file;
  }
  throw problem.value_or(Error(Failure::damaged,
                               KeyFileName{run}.path_in(archive_).string() + " is missing",
                               "bring it back from another copy of the archive"));
}

bool KeyRing::holds(RunId run) {
  if (files_.has({run}) || (is_format_one_ && run == format_one_id)) {
    return true;
  }
  return unlocker_.access().can_open() ? or_nothing([&] { return &key_of(run); }) != nullptr
                                       : !files_for(run).empty();
}

bool KeyRing::is_proven(RunId run) {
  const auto may_prove = [&](const KeyFileName& name) {
    return tried_.contains(name) ||
           unlocker_.may_prove(slots_at(name.path_in(archive_), key_file_purpose));
  };
  return ((is_format_one_ && run == format_one_id) ||
          std::ranges::any_of(files_for(run), may_prove)) &&
         or_nothing([&] { return key_of(run).is_proven; });
}

std::vector<const KeyFile*> KeyRing::opened() const {
  std::vector<const KeyFile*> all;
  if (is_format_one_ && format_one_) {
    all.push_back(&format_one_->key_file);
  }
  for (const auto& [name, outcome] : tried_) {
    if (const auto* file = std::get_if<KeyFile>(&outcome)) {
      all.push_back(file);
    }
  }
  return all;
}

bool KeyRing::has_later_run_with_a_secret() const {
  return std::ranges::any_of(files_.all, [&](const KeyFileName& name) {
    return name.id != format_one_id &&
           std::ranges::any_of(slots_at(name.path_in(archive_), key_file_purpose),
                               [](const KeySlot& slot) { return slot.kind != recipient_slot; });
  });
}

std::vector<KeySlot> KeyRing::newest_slots() const {
  for (std::size_t at = files_.all.size(); at-- != 0;) {
    if (auto slots = slots_at(files_.all[at].path_in(archive_), key_file_purpose); !slots.empty()) {
      return slots;
    }
  }
  return is_format_one_ ? slots_at(archive_ / format_one_keys[0], "") : std::vector<KeySlot>();
}

}  // namespace counterchain
