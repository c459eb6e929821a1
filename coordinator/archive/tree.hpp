#pragma once

#include "coordinator/archive/courier.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

// The directory, or the lone file, that is being archived. Its paths are those of the index.
class Tree {
 public:
  // Without a context, it uses no workers.
  Tree(const fs::path& source, const Caller& caller, const ArchiveContext* context = nullptr);

  const Caller& caller() const { return caller_; }
  FileFailures& failures() { return failures_; }
  Courier& courier() { return courier_; }

  // Empty for a directory.
  const std::string& lone_name() const { return lone_name_; }
  // Without symbolic links, and the path of an entry from there.
  const fs::path& directory() const { return directory_; }
  std::string_view real(std::string_view path) const {
    return lone_name_.empty() ? path : real_lone_name_;
  }
  std::string name_of(std::string_view path) const { return files_.name_of(real(path)); }

  // Nothing if it is not there.
  std::optional<struct stat> status_of(std::string_view path) {
    return files_.status_of(real(path));
  }
  // For certain, as when it has just been removed.
  bool lacks(std::string_view path);
  File open(std::string_view path, int flags) { return files_.open(real(path), flags); }

  // Both are files or links, as the mode says. False if either cannot be read.
  bool have_same_content(std::string_view one, std::string_view other, mode_t mode);

  // Gives it what the status does not: its extras.
  void complete(IndexEntry& entry, FoundAttributes found, Extras others = {});

 private:
  std::string target_of(std::string_view path);

  const Caller& caller_;
  FileFailures failures_{caller_};
  fs::path real_;
  std::string lone_name_;
  std::string real_lone_name_ = real_.filename();
  fs::path directory_;
  Courier courier_;
  Beneath& files_ = courier_.files();
  std::shared_ptr<const Extras> shared_extras_;
};

// All but its holes.
std::vector<Range> data_in(const File& file, std::uint64_t size);

}  // namespace counterchain
