#pragma once

#include "coordinator/cli/progress_bar.hpp"
#include "coordinator/cli/side_files.hpp"
#include "coordinator/engine/front_end.hpp"

namespace counterchain {

// Shows and records one job of an engine: the progress bar, -v, --stats and --trace.
class Spectator {
 public:
  explicit Spectator(const Options& options) : options_(options) {}

  FrontEnd front_end();
  Control control();
  // The output has its name.
  void conclude(const Report& report);

 private:
  void open_side_files(const Output& output, const std::vector<ProtectedFile>& kept);
  void start(const std::string& title, std::optional<std::uint64_t> total);
  ProgressBar::Style bar_style() const;
  void write_side_files(const Report& report, const ScheduleStats& stats);

  const Options& options_;
  bool to_terminal_ = false;
  std::string title_;
  std::unique_ptr<Output> stats_output_;
  std::unique_ptr<Trace> trace_;
  Output* trace_output_ = nullptr;
  std::optional<ProgressBar> bar_;
};

}  // namespace counterchain
