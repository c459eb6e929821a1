#pragma once

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/progress_bar.hpp"
#include "coordinator/engine/hooks.hpp"
#include "coordinator/research/measure/trace.hpp"

namespace counterchain {

inline const Option trace_option = option_named("trace");
// Null without that flag.
std::unique_ptr<Trace> open_trace(const Options& options, const std::vector<ProtectedFile>& kept);

// Shows and records one job of an engine: the progress bar, -v, --stats and --trace.
class JobReporter {
 public:
  explicit JobReporter(const Options& options) : options_(options) {}

  Hooks hooks();
  Control control();
  // The output has its name.
  void conclude(const Report& report);
  // A job on an archive has failed as a whole, which whoever watches its --stats must see too.
  void record_failure(const Error& error);

 private:
  void open_side_files(const Output& output, const std::vector<ProtectedFile>& kept);
  ProgressBar::Style bar_style() const;
  void write_side_files(const Report& report, const ScheduleStats& stats);

  const Options& options_;
  bool to_terminal_ = false;
  bool has_stats_ = false;
  std::string title_;
  std::unique_ptr<Output> stats_output_;
  std::unique_ptr<Trace> trace_;
  Output* trace_output_ = nullptr;
  std::optional<ProgressBar> bar_;
};

// Makes the call on a new engine, with a progress bar, --stats and --trace, and logs any damage.
Report run_job(const Options& options, const EngineSettings& settings,
               const std::function<Report(Engine&, const Control&)>& call,
               bool is_on_archive = false);

}  // namespace counterchain
