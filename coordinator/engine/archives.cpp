#include <fmt/core.h>

#include <set>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/format/pack/compression.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/archive/snapshot_reader.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/engine/listing.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

void check_settings(const Archiving& archiving) {
  if (archiving.delete_missing && !archiving.update) {
    throw Error(Failure::usage, {"{} needs {}", Setting{"delete"}, Setting{"update"}});
  }
  if (const int level = archiving.compression.value_or(1);
      level == 0 || level < least_compression || level > max_compression) {
    throw Error(Failure::usage,
                {"{} must be one of zstd's levels: {}; {} turns it off", Setting{"compression"},
                 fmt::format("1 to {}, or the faster -1 to {}", max_compression, least_compression),
                 Setting{"compression", "none"}});
  }
  for (const auto& [name, flag] :
       {std::pair(&archiving.host_name, "host-name"), {&archiving.source_name, "source-name"}}) {
    if (const std::size_t size = name->value_or("-").size(); size == 0 || size > max_path_size) {
      throw Error(Failure::usage, {"{} is empty or too long", Setting{flag}});
    }
  }
  if (const std::uint64_t size = archiving.pack_size.value_or(mebibyte);
      size < mebibyte || size > max_pack_size) {
    throw Error(Failure::usage, {"{} must be from {} to {}", Setting{"pack-size"},
                                 format_size(mebibyte), format_size(max_pack_size)});
  }
}

// As in a .gitignore, a line is a comment only if it starts with `#`.
std::vector<std::string> patterns_of(const auto& settings, KeyLoader& files) {
  std::vector<std::string> patterns;
  for (const fs::path& path : settings.exclude_from) {
    const Secret text = files.text_of_file(path);
    for (const std::string_view line : split(text_of(text.view()), '\n')) {
      if (!trimmed(line).empty() && !line.starts_with('#')) {
        patterns.emplace_back(line);
      }
    }
  }
  patterns.insert(patterns.end(), settings.exclude.begin(), settings.exclude.end());
  return patterns;
}

std::string files(std::size_t count) { return counted(count, "file"); }

}  // namespace

Report Engine::archive(const fs::path& source, const fs::path& archive, const Keys& keys,
                       const Archiving& archiving, const Control& control) {
  JobScope scope(*state_, control);
  refuse_remote_name(archive);
  const Scheme scheme = scheme_for(archiving.sealing);
  check_segment_size(archiving.sealing.segment_size);
  scope.check_kernel(scheme);
  check_settings(archiving);
  const Access access = scope.keys().access(keys, KeyUse::sealing);
  Archiving complete = archiving;
  complete.exclude = patterns_of(archiving, scope.keys());
  Report report =
      scope.finish(write_archive(source, archive, complete, access, scope.archive_context()));
  if (!report.failures.empty()) {
    throw IncompleteError(
        {Failure::io,
         files(report.failures.size()) +
             (archiving.dry_run ? " would not be stored" : " could not be stored; all else was"),
         {"the snapshot keeps any earlier version; {} tries again", Setting{"update"}}},
        report);
  }
  return report;
}

Report Engine::extract(const fs::path& archive, const fs::path& directory, const Keys& keys,
                       const Extracting& extracting, const Control& control) {
  JobScope scope(*state_, control);
  refuse_remote_name(directory);
  const Access access = scope.keys().access(keys);
  Report report = scope.finish(extract_archive(archive, directory, extracting, access,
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

Report Engine::extract_file(const fs::path& archive, const Sink& sink, const Keys& keys,
                            const Extracting& extracting, const Control& control) {
  JobScope scope(*state_, control);
  if (extracting.members.size() != 1 || extracting.salvage) {
    throw Error(Failure::usage,
                {"a stream takes exactly one member, and no {}", Setting{"salvage"}},
                "name one file of the archive, or a directory to extract to");
  }
  const Access access = scope.keys().access(keys);
  ArchiveOutcome outcome{.files = 1};
  Input& member = scope.open(Hooks::source([&](const Caller& caller) {
    auto snapshot = std::make_shared<SnapshotReader>(archive, extracting.snapshot, access, caller,
                                                     extracting.members[0]);
    outcome.snapshot = snapshot->id().text();
    return open_member(std::move(snapshot), 0);
  }));
  Output& output = scope.open(sink, {.is_plaintext = true});
  const double start = wall_seconds();
  for (std::uint64_t& done = outcome.stats.bytes; member.has_byte_at(done);) {
    scope.caller().pulse();
    const Buffer piece = member.take(done, mebibyte, 0);
    output.write(done, piece.bytes());
    done += piece.size();
  }
  outcome.stats.seconds = wall_seconds() - start;
  return scope.finish(std::move(outcome));
}

void Engine::list(const fs::path& archive, const Keys& keys,
                  const std::function<void(const ArchiveEntry&)>& visit, const Control& control) {
  list(archive, keys, Listing(), visit, control);
}

void Engine::list(const fs::path& archive, const Keys& keys, const Listing& listing,
                  const std::function<void(const ArchiveEntry&)>& visit, const Control& control) {
  JobScope scope(*state_, control);
  const OpenArchive opened(archive, listing.snapshot, scope.keys().access(keys), scope.caller());
  list_members(opened.index, listing.members, [&](const ArchiveEntry& entry) {
    scope.caller().pulse();
    visit(entry);
  });
}

std::vector<Snapshot> Engine::snapshots(const fs::path& archive, const Keys& keys,
                                        const Control& control) {
  JobScope scope(*state_, control);
  const Access access = scope.keys().access(keys);
  Store store(require_committed(archive), Store::Use::reading, access, scope.caller());
  return list_snapshots(store);
}

void Engine::diff(const fs::path& archive, const Keys& keys, const Comparing& comparing,
                  const std::function<void(const ArchiveChange&)>& visit, const Control& control) {
  JobScope scope(*state_, control);
  const Access access = scope.keys().access(keys);
  if (comparing.to.empty()) {
    throw Error(Failure::usage, "name a snapshot or a directory to compare with");
  }
  Comparing complete = comparing;
  complete.exclude = patterns_of(comparing, scope.keys());
  const Report report =
      scope.finish(diff_archive(archive, complete, access, scope.caller(), visit));
  if (!report.failures.empty()) {
    throw IncompleteError(
        {Failure::io, files(report.failures.size()) + " could not be compared; all else was"},
        report);
  }
}

Report Engine::prune(const fs::path& archive, const Keys& keys, const Pruning& pruning,
                     const Control& control) {
  JobScope scope(*state_, control);
  const bool has_rule =
      (pruning.keep_last | pruning.keep_daily | pruning.keep_weekly | pruning.keep_monthly) != 0;
  if (has_rule == pruning.snapshot.has_value()) {
    throw Error(
        Failure::usage,
        has_rule ? "both what to keep and what to drop are given" : "no rule says what to keep",
        {"give at least 1 for {}, {}, {} or {}, or else drop one with {}", Setting{"keep-last"},
         Setting{"keep-daily"}, Setting{"keep-weekly"}, Setting{"keep-monthly"},
         Setting{"snapshot", "ID"}});
  }
  const Access access =
      scope.keys().access(keys, keys.recipients.empty() ? KeyUse::opening : KeyUse::sealing);
  return scope.finish(prune_archive(archive, pruning, access, scope.archive_context()));
}

Report Engine::verify_snapshot(const fs::path& archive, std::string_view snapshot, const Keys& keys,
                               const Control& control) {
  JobScope scope(*state_, control);
  const Access access = scope.keys().access(keys);
  return scope.finish(
      verify_archive(archive, std::string(snapshot), access, scope.archive_context()));
}

Report Engine::verify(const Source& source, const Keys& keys, const Control& control) {
  JobScope scope(*state_, control);
  if (const fs::path& path = Hooks::path_of(source); names_an_archive(path)) {
    const Access access = scope.keys().access(keys);
    return scope.finish(verify_archive(path, std::nullopt, access, scope.archive_context()));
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
