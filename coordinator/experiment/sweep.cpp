#include "coordinator/experiment/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/hash.hpp"
#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/program/log.hpp"
#include "common/version/version.hpp"
#include "coordinator/experiment/present/overview.hpp"
#include "coordinator/experiment/present/plotting.hpp"

namespace counterchain {
namespace {

Json asked_of(const Configuration& configuration) {
  Json fields = fields_of(configuration, configuration.node_speed);
  // The rows keep nine decimals.
  fields["latency_seconds"] = fmt::format("{:.9f}", configuration.latency);
  return fields;
}

[[noreturn]] void cannot_resume(const std::filesystem::path& directory, std::string_view cause) {
  throw Error(Failure::usage,
              printable(fmt::format("cannot resume {}: {}", directory.string(), cause)),
              "repeat the first command with --resume, or start afresh with --force or another -o");
}

// All that must be the same for two parts of a sweep to count as one.
Json settings_of(const Series& series, const Record::Heading& heading, const Testbed& testbed) {
  Json settings{{"build", build_hash()}, {"host", host_name()}, {"cpu", cpu_model()}};
  for (const Configuration& configuration : series.configurations) {
    const Json fields = asked_of(configuration);
    for (const auto& [name, value] : fields.items()) {
      Json& values = settings[name];
      if (std::ranges::count(values, value) == 0) {
        values.push_back(value);
      }
    }
  }
  settings.update({{"configurations", series.configurations.size()},
                   {"repeat", series.repeats},
                   {"seed", heading.seed},
                   {"input", heading.input},
                   {"task_size", testbed.settings_for(series.configurations[0]).task_size},
                   {"placement", testbed.placement()},
                   {"usable_cores", usable_cores()},
                   {"workers", Json::array()}});
  for (const auto& [name, value] : testbed.facts()) {
    if (name == "transport") {
      settings[name] = value;
    }
  }
  const std::vector<Node> workers = testbed.workers();
  const unsigned most_nodes =
      std::ranges::max(series.configurations, {}, &Configuration::nodes).nodes;
  for (const Node& worker :
       std::span(workers).first(std::min<std::size_t>(most_nodes, workers.size()))) {
    settings["workers"].push_back(fmt::format("{} of build {} at speed {:g}", worker.name,
                                              worker.build, worker.machine.speed));
  }
  // As it will be read back.
  return Json::parse(json_text(settings));
}

// The rows so far. Throws a usage error that names what differs, unless they are of this series.
SavedResults resumable_results(const std::filesystem::path& directory, const Series& series,
                               const Json& settings) {
  SavedResults saved = read_results(directory);
  const Json earlier = saved.summary.value("settings", Json());
  if (!earlier.is_object()) {
    cannot_resume(directory, "it holds no sweep of this build");
  }
  for (const auto& [name, value] : settings.items()) {
    if (const Json before = earlier.value(name, Json()); before != value) {
      cannot_resume(directory,
                    fmt::format("its {} was {}, and is now {}", name, before.dump(), value.dump()));
    }
  }
  std::size_t runs = 0;
  for (const SavedRuns& each : saved.runs) {
    const std::vector<Sample>& samples = each.outcome.samples;
    if (each.number == 0 || each.number > series.configurations.size() ||
        asked_of(each.outcome.configuration) != asked_of(series.configurations[each.number - 1]) ||
        samples.back().round > series.repeats) {
      cannot_resume(directory,
                    "this sweep does not have its row of " + describe(each.outcome.configuration));
    }
    runs += samples.size();
  }
  log::info(fmt::format("going on after {} of {} runs", runs,
                        series.repeats * series.configurations.size()));
  return saved;
}

}  // namespace

void sweep(Series series, SweepData data, bool resumes, Testbed& testbed,
           const report::Directory& directory) {
  Record::Heading heading{.seed = data.seed};
  if (!data.is_seeded) {
    heading.input = "sha256:" + to_hex(ByteView(sha256({data.plaintext})).first(8));
  }
  const Json settings = settings_of(series, heading, testbed);
  heading.fields["settings"] = settings;
  const SavedResults earlier =
      resumes ? resumable_results(directory.path(), series, settings) : SavedResults();
  Record record =
      resumes ? Record(directory, heading, earlier) : Record(directory, testbed, heading);
  Workload workload(std::move(data.plaintext), data.seed);
  series.shown = {best_for_a_timeline(series.configurations)};
  Runner runner(series, workload, testbed, record);
  runner.resume(earlier.runs);
  runner.run_planned();
  const std::vector<Outcome> outcomes = runner.outcomes();
  record.add_outcomes("", outcomes);
  record.finish();
  if (series.trace != nullptr) {
    series.trace->close().commit();
  }
  report_sweep(outcomes, record.summary(), directory);
}

}  // namespace counterchain
