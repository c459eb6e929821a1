#pragma once

#include <map>

#include "coordinator/io/output.hpp"
#include "coordinator/research/report/json.hpp"
#include "coordinator/schedule/scheduler.hpp"

namespace counterchain {

// Timelines in the Trace Event format, which Perfetto opens.
class Trace {
 public:
  // How every such file starts.
  static constexpr std::string_view opening = R"({"otherData":{"writer":"counterchain"},)";

  explicit Trace(std::unique_ptr<Output> output);

  // Puts a traced job after those before it.
  void add(const std::string& title, const ScheduleStats& job);
  // Ends the file, which the caller then commits.
  Output& close();

 private:
  // One row of a process. Slices that overlap need a row each.
  struct Row {
    std::size_t process;
    std::string_view name;
    int rank;
  };

  // Names a process or one of its rows, and has viewers sort it by its number.
  void label(std::size_t process, std::optional<std::size_t> thread, std::string_view name);
  void add_slice(const Row& row, std::string_view name, double start, double end,
                 const Json& details);
  void add_trip(const Trip& trip);
  void put(const Json& event);
  void flush();

  std::unique_ptr<Output> output_;
  std::string unwritten_;
  std::uint64_t written_ = 0;
  bool has_events_ = false;
  std::size_t processes_named_ = 0;
  // What to add to the job's times, and where the job before it ended.
  double offset_ = 0;
  double end_ = 0;
  // For each process and rank: its rows, by the nanosecond from which each is free.
  std::map<std::pair<std::size_t, int>, std::multimap<std::int64_t, std::size_t>> rows_;
};

}  // namespace counterchain
