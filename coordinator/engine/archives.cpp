#include <fmt/core.h>

#include <set>

#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

Report finish(JobScope& scope, ArchiveOutcome outcome) {
  Report report{.segments = outcome.segments,
                .damage = std::move(outcome.damage),
                .is_archive = true,
                .files = outcome.files,
                .files_unchanged = outcome.files_unchanged,
                .packs = outcome.packs};
  for (const auto& [path, cause] : outcome.failures) {
    report.failures.push_back({path, cause});
  }
  return scope.finish(outcome.stats, std::move(report));
}

std::string files(std::size_t count) {
  return fmt::format("{} file{}", count, count == 1 ? "" : "s");
}

}  // namespace

Report Engine::archive(const fs::path& source, const fs::path& archive, const Keys& keys,
                       const Archiving& archiving, const Control& control) {
  JobScope scope(*state_, control);
  refuse_remote_name(archive);
  const Scheme scheme = scheme_for(archiving.sealing);
  check_segment_size(archiving.sealing.segment_size);
  scope.check_kernel(scheme);
  if (archiving.delete_missing && !archiving.update) {
    throw Error(Failure::usage, {"{} needs {}", Setting{"delete"}, Setting{"update"}});
  }
  const Access access = scope.keys().access(keys, KeyUse::sealing);
  Report report =
      finish(scope, write_archive(source, archive, archiving, access, scope.archive_context()));
  if (!report.failures.empty()) {
    throw IncompleteError(
        {Failure::io,
         files(report.failures.size()) + " could not be stored; all else was",
         {"any earlier version stays in the archive; {} tries again", Setting{"update"}}},
        report);
  }
  return report;
}

Report Engine::extract(const fs::path& archive, const fs::path& directory, const Keys& keys,
                       const Extracting& extracting, const Control& control) {
  JobScope scope(*state_, control);
  refuse_remote_name(directory);
  const Access access = scope.keys().access(keys);
  Report report = finish(scope, extract_archive(archive, directory, extracting, access,
                                                scope.text_files(), scope.archive_context()));
  if (!report.damage.empty() && !extracting.salvage) {
    std::set<std::string_view> damaged;
    for (const Damage& damage : report.damage) {
      damaged.insert(damage.path);
    }
    throw IncompleteError(
        {Failure::damaged,
         fmt::format("{} is damaged: {} could not be restored; all else was", archive.string(),
                     files(damaged.size() + report.failures.size())),
         {"{} keeps what is intact of damaged files", Setting{"salvage"}}},
        report);
  }
  if (!report.failures.empty()) {
    throw IncompleteError(
        {Failure::io, files(report.failures.size()) + " could not be restored; all else was"},
        report);
  }
  return report;
}

void Engine::list(const fs::path& archive, const Keys& keys,
                  const std::function<void(const ArchiveEntry&)>& visit, const Control& control) {
  JobScope scope(*state_, control);
  const OpenArchive opened(archive, scope.keys().access(keys), scope.caller());
  for (const IndexEntry& entry : opened.index.entries) {
    scope.caller().pulse();
    if (!entry.path.empty()) {
      visit({entry.path, std::string(entry.type()), entry.size, entry.mode & ALLPERMS, entry.owner,
             entry.group, entry.modified, entry.more().target});
    }
  }
}

Report Engine::verify(const Source& source, const Keys& keys, const Control& control) {
  JobScope scope(*state_, control);
  if (const fs::path& path = Hooks::path_of(source); names_an_archive(path)) {
    const Access access = scope.keys().access(keys);
    return finish(scope, verify_archive(path, access, scope.archive_context()));
  }
  const Credentials credentials = scope.keys().credentials(keys, KeyUse::opening);
  Input& input = scope.open(source);
  const Container container = unlock_input(input, keys, credentials, scope.caller());
  const JobContext context = scope.start(container.scheme, input, input.size());
  auto [stats, segments, damage] = verify_sealed(container, input, context.pool, context.settings);
  stats.bytes = 0;
  for (const NodeStats& node : stats.nodes) {
    stats.bytes += node.bytes;
  }
  return scope.finish(stats, {.segments = segments, .damage = damage});
}

}  // namespace counterchain
