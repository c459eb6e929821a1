#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/wire/messages.hpp"

namespace counterchain {

// Logs one line for each job, when its connection closes or starts another, or the worker stops.
class JobLog {
 public:
  JobLog() = default;
  JobLog(const JobLog&) = delete;
  JobLog& operator=(const JobLog&) = delete;
  ~JobLog();

  void count(int connection, const TaskRequest& request,
             const std::function<std::string()>& sender);
  void end(int connection);

 private:
  struct Job {
    void name_file(std::string_view path);

    std::uint64_t id = 0;
    std::string sender;
    std::uint64_t tasks = 0;
    std::uint64_t bytes = 0;
    std::vector<std::string> files{};
  };

  std::map<int, Job> jobs_;
};

}  // namespace counterchain
