#pragma once

#include <atomic>

#include "coordinator/archive/pack_job.hpp"
#include "coordinator/engine/hooks.hpp"
#include "coordinator/engine/keys.hpp"
#include "coordinator/job/stream_job.hpp"

namespace counterchain {

class JobScope;

struct Engine::State {
  EngineSettings settings;
  Hooks hooks;
  std::atomic<JobScope*> running = nullptr;
  // Between jobs.
  std::unique_ptr<Pool> pool{};
};

// Reports progress, and throws if the job is to stop.
void pulse_for(const Control& control, std::uint64_t done, std::optional<std::uint64_t> total);

// Throws if it is weak, and that is not allowed.
Scheme scheme_for(const Sealing& sealing);

// One call of an engine: its files, its pool and its progress. The steps come in this order.
class JobScope {
 public:
  JobScope(Engine::State& engine, const Control& control);
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;
  ~JobScope();

  const Caller& caller() const { return caller_; }
  KeyLoader& keys() { return keys_; }

  struct OutputKind {
    bool is_plaintext = false;
    // Remote workers may write it themselves.
    bool may_be_shared = false;
    // It is another version of the input, and no more readable.
    bool follows_input = false;
    bool replaces_input = false;
  };

  Input& open(const Source& source);
  Output& open(const Sink& sink, const OutputKind& kind);

  // In place of those two and start(), for an archive.
  ArchiveContext archive_context();
  std::vector<ProtectedFile> text_files() const;
  void check_kernel(const Scheme& scheme) const;

  // Starts the pool. Progress counts up to `total` bytes of the job's input.
  JobContext start(const Scheme& scheme, Input& input, std::optional<std::uint64_t> total);
  // Gives the output its name.
  Report finish(const JobStats& stats, Report report = {});
  Report finish(ArchiveOutcome outcome);

 private:
  void pulse();
  // Starts it, once.
  Pool& pool();
  Nodes start_nodes(const std::string& subject, std::optional<std::uint64_t> total);
  bool input_is_an_empty_pipe() const;

  Engine::State& engine_;
  const Control& control_;
  Caller caller_;
  KeyLoader keys_;
  std::unique_ptr<Input> input_;
  std::unique_ptr<Output> output_;
  bool shares_files_ = false;
  bool replaces_input_ = false;
  // A job that fails takes it along, with whatever its workers still have to do.
  std::unique_ptr<Pool> pool_;
  std::atomic<std::uint64_t> done_ = 0;
  std::optional<std::uint64_t> total_;
  std::uint64_t files_done_ = 0;
  std::optional<std::uint64_t> files_in_all_;
  double progress_due_ = 0;
};

}  // namespace counterchain
