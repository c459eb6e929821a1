#pragma once

#include <optional>

#include "common/wire/announcement.hpp"

namespace counterchain {

// What a launch prints on stdout and stderr: a worker's announcement among banners, or why not.
class LaunchOutput {
 public:
  // As Launch::host.
  explicit LaunchOutput(std::string host) : host_(std::move(host)) {}

  void add(std::string_view text);
  // With the host by which to reach it.
  const std::optional<Announcement>& worker() const { return worker_; }
  // For one that has ended with no worker.
  std::string cause();

 private:
  void end_line();

  std::string host_;
  std::string line_;
  std::string last_line_;
  // From the worker or the script before it, with its hint.
  std::string own_error_;
  std::optional<Announcement> worker_;
};

}  // namespace counterchain
