#include "coordinator/engine/archives.hpp"

#include <fmt/core.h>

#include <set>

#include "coordinator/archive/extraction.hpp"
#include "coordinator/engine/key_change.hpp"
#include "coordinator/engine/passphrase.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

Access access_with(Credentials credentials, const Keys& keys, bool writes) {
  // An archive has several keys' files to try it on.
  credentials.passphrase = asking_once(credentials.passphrase);
  Access access{std::move(credentials)};
  if (keys.no_recipient_slots) {
    access.against_recipient_slots = "--no-recipient-slots rules that out";
  } else if (writes && !keys.trust_archive) {
    access.against_recipient_slots =
        "whoever made it knows its keys; if that can only have been you, use --trust-archive";
  }
  return access;
}

Report finish(Run& run, ArchiveOutcome outcome) {
  Report report{.segments = outcome.segments,
                .damage = std::move(outcome.damage),
                .is_archive = true,
                .files = outcome.files,
                .files_unchanged = outcome.files_unchanged,
                .packs = outcome.packs};
  for (const auto& [path, cause] : outcome.failures) {
    report.failures.push_back({path, cause});
  }
  return run.finish(outcome.stats, std::move(report));
}

std::string files(std::size_t count) {
  return fmt::format("{} file{}", count, count == 1 ? "" : "s");
}

}  // namespace

Access access_with(const Keys& keys, KeyLoader& loader) {
  return access_with(loader.credentials(keys, KeyUse::opening), keys, false);
}

Report verify_archive(Run& run, const fs::path& archive, const Keys& keys) {
  const Access access = access_with(keys, run.keys());
  return finish(run, verify_archive(archive, access, run.open_workplace()));
}

Report rekey_archive(Run& run, const fs::path& archive, const Keys& from, const Keys& to) {
  const Access access = access_with(run.keys().credentials(from, KeyUse::opening), from, true);
  const Credentials new_keys = run.keys().credentials(to, KeyUse::resealing);
  auto [store, index] = OpenArchive(archive, access, run.caller(), Store::Use::writing);
  const KeyChange change(store.key().slots(), access.credentials, new_keys);
  if (!to.force) {
    change.refuse_lockout(archive);
  }
  store.rekey(index, new_keys);
  change.tell(run.caller());
  return finish(run, {});
}

Report Engine::archive(const fs::path& source, const fs::path& archive, const Keys& keys,
                       const Archiving& archiving, const Control& control) {
  Run run(*state_, control);
  refuse_remote_name(archive);
  const PackFormat format{scheme_for(archiving.sealing), archiving.sealing.segment_size};
  check_segment_size(format.segment_size);
  run.check_kernel(format.scheme);
  if (archiving.delete_missing && !archiving.update) {
    throw Error(Failure::usage, "--delete needs --update");
  }
  const Access access = access_with(run.keys().credentials(keys, KeyUse::sealing), keys, true);
  const Workplace workplace = run.open_workplace();
  const SurveyRules rules{.archive = archive,
                          .excludes = archiving.exclude,
                          .drops_missing = archiving.delete_missing,
                          .drops_missing_disks = archiving.drop_missing_disks,
                          .count_files = workplace.count_files};
  Report report = finish(
      run,
      write_archive({source, rules, format, archiving.update, archiving.force}, access, workplace));
  if (!report.failures.empty()) {
    throw IncompleteError(
        {Failure::io, files(report.failures.size()) + " could not be stored; all else was",
         "any earlier version stays in the archive; --update tries again"},
        report);
  }
  return report;
}

Report Engine::extract(const fs::path& archive, const fs::path& directory, const Keys& keys,
                       const Extracting& extracting, const Control& control) {
  Run run(*state_, control);
  refuse_remote_name(directory);
  const Access access = access_with(keys, run.keys());
  Report report =
      finish(run, extract_archive({archive, directory, extracting.members, extracting.salvage,
                                   extracting.force, keys.trust_archive, run.text_files()},
                                  access, run.open_workplace()));
  if (!report.damage.empty() && !extracting.salvage) {
    std::set<std::string_view> damaged;
    for (const Damage& damage : report.damage) {
      damaged.insert(damage.path);
    }
    throw IncompleteError(
        {Failure::damaged,
         fmt::format("{} is damaged: {} could not be restored; all else was", archive.string(),
                     files(damaged.size() + report.failures.size())),
         "--salvage keeps what is intact of damaged files"},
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
  Run run(*state_, control);
  const OpenArchive opened(archive, access_with(keys, run.keys()), run.caller());
  for (const IndexEntry& entry : opened.index.entries) {
    run.caller().pulse();
    if (!entry.path.empty()) {
      visit({entry.path, std::string(entry.type()), entry.size, entry.mode & ALLPERMS, entry.owner,
             entry.group, entry.modified, entry.extras ? entry.extras->target : ""});
    }
  }
}

}  // namespace counterchain
