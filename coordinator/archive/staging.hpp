#pragma once

#include <set>

#include "common/base/hash.hpp"
#include "coordinator/archive/courier.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/lease.hpp"

namespace counterchain {

// The labels of the temporary names of all that waits in a hidden directory start with this.
inline constexpr std::string_view staged_label = "entry-";
bool is_staged_name(std::string_view name);

// What an extraction sets out to do.
struct RestorePlan {
  // Of its snapshot and its settings.
  Digest identity{};
  // Of the roles that it has given to the entries.
  Digest roles{};
  // If it has made the target: the owner and the mode that that got. Otherwise zero.
  std::uint64_t new_target = 0;
  std::set<std::string> kept{};
};

// The hidden directories of one extraction, which all have one name. They outlast a run that is
// cut off. That in the target itself also has the plan, the progress and a lease.
class Staging {
 public:
  // If an earlier run has left it, this takes its lease.
  Staging(fs::path target, std::string name, Courier& courier, const Caller& caller);

  const std::optional<RestorePlan>& earlier_plan() const { return earlier_; }
  // The ctime of that.
  std::int64_t planned_nanoseconds() const;
  const std::string& name() const { return name_; }
  const fs::path& path() const { return path_; }

  // Unless it goes on from the earlier plan, that run's files are removed.
  void begin(const RestorePlan& plan, bool goes_on);
  // Those of other runs, which are not among the members.
  void remove_abandoned_ones(const Index& members);
  // In that kept directory. From any thread.
  void make_in(const std::string& directory, Beneath& files) const;
  // From any thread.
  void require_held();
  // No run will go on from it.
  void void_plan(RestorePlan plan);

  // With all that is left in them. Once that is done, the target has no trace of the run.
  void remove_inner_ones();
  void remove_own();

 private:
  void take_over();
  void require_own(const struct stat& status, const std::string& path) const;
  void remove_in(const std::set<std::string>& directories, const std::string& name);
  void empty_own();
  void remove_abandoned(const std::string& name);

  fs::path target_;
  std::string name_;
  fs::path path_ = target_ / name_;
  Courier& courier_;
  const Caller& caller_;
  std::optional<Lease> lease_;
  // As the target's file system shows it.
  uid_t owner_ = 0;
  std::optional<RestorePlan> earlier_;
  std::set<std::string> kept_;
  bool goes_on_ = false;
};

}  // namespace counterchain
