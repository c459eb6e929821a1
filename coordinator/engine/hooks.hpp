#pragma once

#include "coordinator/engine/engine.hpp"
#include "coordinator/job/stream_job.hpp"

namespace counterchain {

// What a job asks of a sink that it opens.
struct SinkNeeds {
  FileSettings file;
  std::vector<ProtectedFile> protected_files;
  Caller caller;
};

// What the project's own front ends add to an engine's jobs. It is not installed, so it may change.
struct Hooks {
  Cleanups* cleanups = nullptr;
  std::vector<ProtectedFile> protected_files{};
  bool traced = false;
  Speller speller{};
  // Before any passphrase is asked for, so that a mistake shows first.
  std::function<void(const Output&, const std::vector<ProtectedFile>&)> opened{};
  // The nodes are ready for that much input.
  std::function<void(const std::string& title, std::optional<std::uint64_t> total)> started{};
  // If this throws, the output is not committed.
  std::function<void(const Report&, const ScheduleStats&)> finished{};

  static Source source(Source::Opener open) { return Source(std::move(open)); }
  static Sink sink(Sink::Opener open) { return Sink(std::move(open)); }
  // Empty unless it was given by its path.
  static const std::filesystem::path& path_of(const Source& source) { return source.path_; }
  static auto open(const Source& source, const Caller& caller) { return source.open_(caller); }
  static auto open(const Sink& sink, const SinkNeeds& needs) { return sink.open_(needs); }
};

}  // namespace counterchain
