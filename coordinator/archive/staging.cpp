#include "coordinator/archive/staging.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/progress.hpp"

namespace counterchain {
namespace {

fs::path plan_in(const fs::path& staging) { return staging / temporary_file_name("plan"); }
fs::path lease_in(const fs::path& staging) { return staging / temporary_file_name("lease"); }

// One that is cut or garbled fits no run.
std::optional<RestorePlan> read_plan(const fs::path& staging) {
  const Bytes bytes =
      or_nothing([&] { return first_bytes_of(plan_in(staging), size_of_file(plan_in(staging))); });
  constexpr std::size_t head = 2 * sizeof(Digest) + 8;
  if (bytes.size() < head) {
    return std::nullopt;
  }
  RestorePlan plan{.new_target = load_le64(&bytes[head - 8])};
  copy_bytes(ByteView(bytes).first(sizeof(Digest)), plan.identity);
  copy_bytes(ByteView(bytes).subspan(sizeof(Digest), sizeof(Digest)), plan.roles);
  for (std::string_view paths = text_of(bytes).substr(head); !paths.empty();) {
    plan.kept.emplace(take_name(paths));
  }
  return plan;
}

void write_plan(const RestorePlan& plan, const fs::path& staging) {
  Bytes bytes = copy_of(plan.identity);
  append(bytes, plan.roles);
  bytes.resize(bytes.size() + 8);
  store_le64(plan.new_target, &bytes[bytes.size() - 8]);
  for (const std::string& path : plan.kept) {
    append(bytes, bytes_of(path));
    bytes.push_back(0);
  }
  File file = create_file(plan_in(staging));
  file.write(bytes);
  file.close();
}

// The files are to have the archive's ACLs, and no others. Returns whether others could write in
// it, which on a mount that keeps no modes says nothing.
bool make_private(const File& directory, mode_t before) {
  drop_inherited_acls(directory);
  if ((before & ACCESSPERMS) != S_IRWXU) {
    fchmod(directory.descriptor(), S_IRWXU);
  }
  constexpr mode_t by_others = S_IWGRP | S_IWOTH;
  return (before & by_others) != 0 && (directory.fresh_status().st_mode & by_others) == 0;
}

// Anything else in it is not ours, since another directory may have been given its name.
void remove_staged_names(Beneath& files, const std::string& hidden) {
  for (const std::string& name : names_in(files.open(hidden, O_RDONLY | O_DIRECTORY))) {
    if (is_staged_name(name)) {
      remove_tree(files, joined_path(hidden, name));
    }
  }
}

void remove_hidden(Beneath& files, const std::string& hidden) {
  const auto is_removed = [&] {
    const auto [parent, name] = files.place_of(hidden);
    return unlinkat(parent, name.c_str(), AT_REMOVEDIR) == 0 || errno == ENOENT;
  };
  if (is_removed()) {
    return;
  }
  remove_staged_names(files, hidden);
  files.forget_way();
  if (!is_removed()) {
    throw_system_error("cannot remove " + files.name_of(hidden));
  }
}

}  // namespace

bool is_staged_name(std::string_view name) {
  return is_temporary_file_name(name) && name.find(staged_label) != std::string_view::npos;
}

Staging::Staging(fs::path target, std::string name, Courier& courier, const Caller& caller)
    : target_(std::move(target)), name_(std::move(name)), courier_(courier), caller_(caller) {
  if (or_nothing([&] { return courier.files().status_of(name_); })) {
    take_over();
  }
}

// Its name can be foreseen, so another user may have made it.
void Staging::take_over() {
  Beneath& files = courier_.files();
  const struct stat status = files.open(name_, O_PATH | O_DIRECTORY).fresh_status();
  if (status.st_uid != geteuid()) {
    // The mount may show all of this user's files so.
    const std::string probe = joined_path(name_, temporary_file_name());
    owner_ = or_nothing([&] {
               return std::optional(
                   files.open(probe, O_WRONLY | O_CREAT | O_EXCL, 0600).status().st_uid);
             }).value_or(geteuid());
    or_nothing([&] { return remove_tree(files, probe), true; });
    require_own(status, name_);
  }
  owner_ = status.st_uid;
  lease_.emplace(lease_in(path_), files.name_of(""), caller_);
  if (!make_private(files.open(name_, O_RDONLY | O_DIRECTORY), status.st_mode)) {
    earlier_ = read_plan(path_);
  }
}

std::int64_t Staging::planned_nanoseconds() const {
  return File::open(plan_in(path_), O_PATH).stamp().changed_nanoseconds;
}

void Staging::require_own(const struct stat& status, const std::string& path) const {
  if (status.st_uid != owner_ && status.st_uid != geteuid()) {
    throw Error(Failure::io, courier_.files().name_of(path) + " belongs to another user",
                "have it removed, or extract to another directory");
  }
}

void Staging::begin(const RestorePlan& plan, bool goes_on) {
  const bool is_new = !lease_ && make_directory(path_, S_IRWXU);
  if (is_new) {
    const File directory = courier_.files().open(name_, O_RDONLY | O_DIRECTORY);
    owner_ = directory.status().st_uid;
    make_private(directory, S_IRWXU);
    lease_.emplace(lease_in(path_), courier_.files().name_of(""), caller_);
  } else if (!lease_) {
    take_over();
  }
  kept_ = plan.kept;
  goes_on_ = goes_on;
  if (goes_on) {
    return;
  }
  if (!is_new) {
    remove_file(progress_in(path_));
    remove_in(earlier_ ? earlier_->kept : kept_, name_);
    empty_own();
  }
  write_plan(plan, path_);
}

void Staging::make_in(const std::string& directory, Beneath& files) const {
  const std::string path = joined_path(directory, name_);
  const auto [parent, name] = files.place_of(path);
  const bool is_new = mkdirat(parent, name.c_str(), S_IRWXU) == 0;
  if (!is_new && errno != EEXIST) {
    throw_system_error("cannot create anything in " + files.name_of(directory));
  }
  const File hidden = files.open(path, O_RDONLY | O_DIRECTORY);
  if (is_new) {
    make_private(hidden, S_IRWXU);
    return;
  }
  const struct stat status = hidden.fresh_status();
  require_own(status, path);
  if (make_private(hidden, status.st_mode) || !goes_on_) {
    remove_staged_names(files, path);
  }
}

void Staging::require_held() {
  if (!lease_) {
    throw Error(Failure::io, "the extraction has not begun");
  }
  lease_->require_held();
}

void Staging::void_plan(RestorePlan plan) {
  plan.identity = {};
  remove_file(progress_in(path_));
  remove_file(plan_in(path_));
  // The disk may be full, and it only tells where to clear up.
  or_nothing([&] { return write_plan(plan, path_), true; });
}

// But for the target's own.
void Staging::remove_in(const std::set<std::string>& directories, const std::string& name) {
  const std::vector<std::string_view> inner(directories.upper_bound(""), directories.end());
  courier_.for_each_here(
      numbers_below(inner.size()),
      [&](std::uint32_t at, Beneath& files, Sighting& /*found*/) {
        remove_hidden(files, joined_path(inner[at], name));
      },
      [&](std::uint32_t /*at*/, const Sighting& found) {
        if (found.problem && found.problem->code() != ErrorCode::no_such_file) {
          caller_.tell(Notice::warning, found.problem->cause_phrase());
        }
      });
}

void Staging::remove_inner_ones() {
  require_held();
  remove_in(kept_, name_);
}

void Staging::empty_own() {
  remove_staged_names(courier_.files(), name_);
  remove_file(plan_in(path_));
}

void Staging::remove_own() {
  require_held();
  empty_own();
  // Until the plan has gone, a repeated command needs it.
  remove_file(progress_in(path_));
  lease_.reset();
  courier_.files().forget_way();
  rmdir(path_.c_str());
}

// Another host may be at work in one, or its job may be waiting in a queue. A lease keeps changing
// its directory, and both times are by the file system's own clock.
void Staging::remove_abandoned_ones(const Index& members) {
  constexpr std::time_t week = std::time_t{7} * 24 * 60 * 60;
  Beneath& files = courier_.files();
  for (const std::string& name : or_nothing([&] { return names_in(target_); })) {
    if (name == name_ || !is_temporary_file_name(name) || members.number_of(name)) {
      continue;
    }
    const auto status = or_nothing([&] { return files.status_of(name); });
    if (status && S_ISDIR(status->st_mode) && status->st_uid == owner_ &&
        status->st_mtim.tv_sec < files.open(name_, O_PATH).fresh_status().st_mtim.tv_sec - week) {
      or_nothing([&] { return remove_abandoned(name), true; }, caller_);
    }
  }
}

void Staging::remove_abandoned(const std::string& name) {
  Beneath& files = courier_.files();
  remove_in(read_plan(target_ / name).value_or(RestorePlan()).kept, name);
  const File hidden = files.open(name, O_RDONLY | O_DIRECTORY);
  for (const std::string& inner : names_in(hidden)) {
    if (is_temporary_file_name(inner)) {
      unlinkat(hidden.descriptor(), inner.c_str(), 0);
    }
  }
  remove_hidden(files, name);
  caller_.tell(Notice::info, "removed " + files.name_of(name) +
                                 ", a restore that was left unfinished over a week ago");
}

}  // namespace counterchain
