#pragma once

#include <memory>

#include "common/program/options.hpp"
#include "coordinator/cli/progress_bar.hpp"
#include "coordinator/cli/side_files.hpp"
#include "coordinator/job/job.hpp"

namespace counterchain {

inline constexpr Option from_command_option{
    "from-command", "COMMAND", "take this shell command's output as IN, and fail if it fails"};

// -o, and the flags that say how the job is run and recorded.
OptionGroup transfer_options();

// The files and the pool of one `encrypt` or `decrypt`.
class Transfer {
 public:
  // Opens the files, so that a mistake shows before any passphrase is typed.
  Transfer(const Options& options, Direction direction);

  Input& input() const { return *input_; }

  // Starts the pool. The bar counts up to `expected` bytes of input.
  JobContext start(const Scheme& scheme, std::optional<std::uint64_t> expected);

  // Gives the output its name, and writes --stats and --trace.
  void finish(const JobStats& stats);

 private:
  const Options& options_;
  std::unique_ptr<Input> input_;
  std::unique_ptr<Output> output_;
  std::unique_ptr<Output> stats_output_;
  std::unique_ptr<Trace> trace_;
  std::unique_ptr<Pool> pool_;
  std::string title_;
  std::optional<ProgressBar> bar_;
};

}  // namespace counterchain
