#pragma once

#include <map>

#include "coordinator/archive/paths.hpp"

namespace counterchain {

// A lease as others see it. docs/format.md gives its text and its signs' names.

inline constexpr unsigned lease_term_milliseconds = 30'000;

// For one attempt at a lease. It tells this very host whether the process still runs.
std::string new_holder_label();
// How the holder's text starts, and all of it.
std::string lease_text_start(std::string_view label);
std::string lease_text(std::string_view label);

bool is_lease_sign(std::string_view name);

struct LeaseSighting {
  // Nothing if the file is missing.
  std::optional<std::string> text{};
  std::vector<std::string> signs{};
};

class LeaseFiles {
 public:
  explicit LeaseFiles(fs::path file);

  const fs::path& file() const { return file_; }
  const fs::path& directory() const { return directory_; }
  // How the names of that holder's signs start, or of anyone's. Their count follows.
  std::string sign_start(std::string_view label) const;
  const std::string& sign_start() const { return sign_start_; }

  std::vector<std::string> signs() const;
  // Past the caches of a network mount.
  LeaseSighting look() const;

 private:
  fs::path file_;
  fs::path directory_;
  std::string sign_start_;
};

// A contender's view, timed on its own clock.
class LeaseWatch {
 public:
  LeaseWatch(const LeaseFiles& files, const std::string& subject, const Caller& caller)
      : files_(files), subject_(subject), caller_(caller) {}

  // Returns once the file is missing, or it and all signs are abandoned. Throws as soon as the
  // holder is known to be alive.
  LeaseSighting until_free();

 private:
  bool is_abandoned(const LeaseSighting& seen);
  bool has_holder_gone(const std::string& text, const std::vector<std::string>& signs);
  void require_older_program_gone(const std::string& text) const;
  // Since it was first seen.
  bool has_been_silent(const std::string& text_or_sign);
  void pause();

  const LeaseFiles& files_;
  const std::string& subject_;
  const Caller& caller_;
  std::map<std::string, double> first_seen_;
  double term_ = lease_term_milliseconds / 1e3;
  double pause_ = 0;
  bool has_told_ = false;
};

}  // namespace counterchain
