#include <fmt/core.h>

#include <algorithm>

#include "common/base/hash.hpp"
#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/base/version.hpp"
#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/cli/job_reporter.hpp"
#include "coordinator/pool/simulated_pool.hpp"
#include "coordinator/research/measure/costs.hpp"
#include "coordinator/research/measure/overview.hpp"
#include "coordinator/research/measure/plotting.hpp"
#include "coordinator/research/measure/runner.hpp"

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
  settings.update(plugin_facts());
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
                   {"placement", testbed.traits().placement},
                   {"usable_cores", usable_cores()},
                   {"workers", Json::array()}});
  if (testbed.nodes() != 0) {
    settings["transport"] = testbed.traits().transport;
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

// With `resumes`, it keeps the rows that are there.
void sweep(Series series, Workload& workload, Record::Heading heading, bool resumes,
           Testbed& testbed, const report::Directory& directory) {
  const Json settings = settings_of(series, heading, testbed);
  heading.fields["settings"] = settings;
  // A resumed sweep keeps those of its first part.
  if (!resumes) {
    heading.fields["costs"] = measure_costs(series.configurations, EventCounter());
  }
  const SavedResults earlier =
      resumes ? resumable_results(directory.path(), series, settings) : SavedResults();
  Record record =
      resumes ? Record(directory, heading, earlier) : Record(directory, testbed, heading);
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

std::vector<unsigned> counts_from(const Options& options, std::string_view name, unsigned most) {
  return list_from(options, name, "", [&](std::string_view item) {
    return static_cast<unsigned>(parse_count(item, fmt::format("--{}", name), 1, most));
  });
}

std::uint64_t size_from(std::string_view item) {
  const std::uint64_t size = parse_size(item, "--sizes");
  if (size == 0) {
    throw Error(Failure::usage, "--sizes must be more than zero");
  }
  check_memory_for(size);
  return size;
}

Grid grid_from(const Options& options) {
  Grid grid = scheme_lists_from(options);
  grid.processes = counts_from(options, "processes", max_processes);
  grid.kernels = list_from(options, "kernel", auto_kernel, kernel_named);
  grid.directions = list_from(options, "direction", "encrypt", direction_named);
  grid.sizes = list_from(options, "sizes", "", size_from);
  grid.nodes = counts_from(options, "nodes", max_simulated_nodes);
  if (options.is_on("simulate")) {
    grid.links = list_from(options, "link", usual_link, link_asked_for);
    grid.latencies = list_from(options, "latency", "", latency_named);
  } else {
    options.refuse({"link", "latency"}, "needs --simulate");
  }
  if (options.is_on("simulate") || slows_workers(options)) {
    grid.node_speeds = list_from(options, "node-speed", "1", node_speed_named);
  } else {
    options.refuse({"node-speed"}, "needs --simulate, or workers such as those of --local");
  }
  if (options.is_on("sealed")) {
    options.refuse({"task-size"}, "is for raw messages, not for --sealed");
  }
  return grid;
}

// That much of the front of the input, or all of it.
Bytes read_plaintext(Input& input, std::optional<std::uint64_t> size) {
  const std::uint64_t wanted = size.value_or(input.size().value_or(UINT64_MAX));
  if (input.size()) {
    check_memory_for(wanted);
  }
  Bytes data;
  while (data.size() < wanted && input.has_byte_at(data.size())) {
    const std::size_t before = data.size();
    check_memory_for(before);
    data.resize(before + std::min<std::uint64_t>({mebibyte, wanted - before,
                                                  input.size().value_or(UINT64_MAX) - before}));
    data.resize(before + input.read(before, MutableBytes(data).subspan(before)));
  }
  if (data.empty()) {
    throw Error(Failure::usage, input.name() + " is empty, so there is nothing to time");
  }
  if (size && data.size() < wanted) {
    throw Error(
        Failure::usage,
        fmt::format("{} has {} bytes, and --sizes asks for {}", input.name(), data.size(), wanted),
        "leave out --sizes to time the whole of it");
  }
  return data;
}

std::vector<unsigned> doubling_up_to(unsigned most) {
  std::vector<unsigned> counts;
  for (unsigned count = 1; count < most; count *= 2) {
    counts.push_back(count);
  }
  counts.push_back(most);
  return counts;
}

// Also settles the sizes, if the grid has none.
Bytes plaintext_for(Grid& grid, bool weak_scaling, Input* input, std::uint64_t seed) {
  constexpr std::uint64_t usual_size = 1'000'000;
  const unsigned shares = weak_scaling ? std::ranges::max(grid.nodes) : 1;
  if (grid.sizes.empty() && input != nullptr) {
    Bytes whole = read_plaintext(*input, std::nullopt);
    if (whole.size() < shares) {
      throw Error(Failure::usage, input->name() + " has less than a byte for each node");
    }
    grid.sizes = {whole.size() / shares};
    return whole;
  }
  if (grid.sizes.empty()) {
    grid.sizes = {usual_size};
  }
  const std::uint64_t size = shares * std::ranges::max(grid.sizes);
  check_memory_for(size);
  return input == nullptr ? seeded_data(size, seed) : read_plaintext(*input, size);
}

std::unique_ptr<Trace> trace_from(const Options& options, const Input* input,
                                  const report::Directory& directory) {
  const std::string path = options.text("trace");
  if (options.has("trace") && (path == "-" || directory.would_write(path))) {
    throw Error(Failure::usage, "--trace names a place where the sweep writes its own results",
                "give it a file of its own, such as trace.json");
  }
  std::vector<ProtectedFile> kept = text_files_named(options);
  if (input != nullptr) {
    kept.push_back({input->file()->status(), "the input"});
  }
  return open_trace(options, kept);
}

int run_sweep(const Options& options) {
  constexpr unsigned usual_simulated_nodes = 8;
  constexpr unsigned usual_repeats = 7;
  Grid grid = grid_from(options);
  const unsigned repeats = repeats_from(options, usual_repeats);
  const std::uint64_t seed = seed_from(options);
  Testbed testbed =
      testbed_from(options, grid.nodes.empty() ? default_threads() : std::ranges::max(grid.nodes));
  if (grid.nodes.empty()) {
    grid.nodes = doubling_up_to(testbed.nodes() == 0 ? usual_simulated_nodes : testbed.nodes());
  }
  const std::unique_ptr<Input> input =
      options.has("input") ? open_input(options.text("input")) : nullptr;
  const Configuration shared{.sealed = options.is_on("sealed"),
                             .latency = usual_latency,
                             .weak_scaling = options.is_on("weak-scaling")};
  Bytes plaintext = plaintext_for(grid, shared.weak_scaling, input.get(), seed);
  Series series{"", runnable(combinations(grid, shared), testbed), repeats};
  const bool resumes = options.one_of({"force", "resume"}) == "resume" &&
                       std::filesystem::exists(options.text("output", "results") + "/results.csv");
  const report::Directory directory =
      results_directory(options, "results", {options.text("input", "")},
                        resumes ? Resumption::asked : Resumption::possible);
  const std::unique_ptr<Trace> trace = trace_from(options, input.get(), directory);
  series.trace = trace.get();
  Record::Heading heading{.seed = seed};
  if (input != nullptr) {
    heading.input = "sha256:" + to_hex(ByteView(sha256({plaintext})).first(8));
  }
  Workload workload(std::move(plaintext), seed);
  sweep(std::move(series), workload, heading, resumes, testbed, directory);
  return 0;
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .synopsis = "[-o DIR] [FLAGS]",
      .summary = "Time every combination of ciphers, modes, sizes and nodes",
      .examples = {"counterchain sweep --cipher aes-128,serpent --mode cc,ctr --sizes 1MB,8MB",
                   "counterchain sweep --cipher speck:key=128..256 --kernel auto,scalar -o keys",
                   "counterchain sweep --simulate --link 100mbit,1gbit --cipher des -o lan",
                   "counterchain sweep --ssh 'node[1-8]' --nodes 1,2,4,8 -o real"},
      .everyday = {"cipher", "mode", "kernel", "sizes", "nodes", "output", "simulate", "link",
                   "ssh"},
      .options =
          {{"Lists, with commas between the items",
            {cipher_list_option,
             mode_list_option,
             block_keys_list_option,
             {"processes", "COUNTS", "the chains of cc (default: one for each node, up to 16)"},
             {"kernel", "NAMES", "auto (default), scalar, or those that `schemes` lists"},
             {"direction", "NAMES", "encrypt (default), decrypt"},
             {"sizes", "SIZES", "plaintext sizes (default: 1MB, or all of --input)"},
             {"nodes", "COUNTS",
              "numbers of nodes, each one thread (default: 1, 2, 4 and so on)"}}},
           {"Runs",
            {results_option,
             replace_results_option,
             {"resume", "", "go on from the rows of an interrupted sweep, with the same settings"},
             {"sealed", "", "time sealed files, not raw messages"},
             {"weak-scaling", "", "take the sizes to be for each node"},
             option_named("task-size"),
             trace_option,
             {"repeat", "N", "timed runs of each combination (default: 7)"},
             seed_option,
             {"input", "FILE", "take the plaintext from the front of this file"}}},
           plugin_options(),
           placement_options(),
           {"Simulation and emulation, also with lists",
            {simulate_option,
             {"link", "SPEEDS", "simulated link speeds (default: 100mbit); none means one host"},
             {"latency", "TIMES", "each simulated message's one-way delay (default: 0.2ms)"},
             {"node-speed", "FACTORS",
              "multiples of this host's speed (default: 1); real workers emulate those under 1"}}}},
      .run = run_sweep};
}

}  // namespace counterchain
