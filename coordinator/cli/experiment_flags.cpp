#include "coordinator/cli/experiment_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "common/base/host.hpp"
#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "common/crypto/cipher/variants.hpp"
#include "common/program/program.hpp"
#include "common/task/pace.hpp"
#include "coordinator/engine/placement.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {
namespace {

// An item of a list, as its leading digits and what follows them.
struct Numeral {
  explicit Numeral(std::string_view item)
      : digits(item.substr(0, item.find_first_not_of("0123456789"))),
        rest(trimmed(item.substr(digits.size()))) {}

  bool is_bare(std::size_t most_digits) const {
    return !digits.empty() && digits.size() <= most_digits && rest.empty();
  }
  bool has_unit() const { return !digits.empty() && !rest.empty() && !rest.starts_with('.'); }

  std::string_view digits;
  std::string_view rest;
};

// Such as 64,128 or 50,100,200.
bool is_round_series(const std::vector<Numeral>& items) {
  const auto all = [&](auto is_round) {
    return std::ranges::all_of(items, [&](const Numeral& item) {
      return item.rest.empty() && is_round(std::stoul(std::string(item.digits)));
    });
  };
  return all([](auto number) { return std::has_single_bit(number); }) ||
         all([](auto number) { return number % 10 == 0; });
}

// Such as 1,500 or 65,536.
bool may_be_one_size(const std::vector<Numeral>& items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (!items[i - 1].is_bare(3) || items[i].digits.size() != 3) {
      return false;
    }
  }
  return items.size() > 1 && !is_round_series(items);
}

}  // namespace

report::Directory results_directory(const Options& options, std::string_view usual_path,
                                    const std::vector<std::string>& inputs, Resumption resumption) {
  const std::string path = options.text("output", usual_path);
  refuse_remote_name(path);
  if (path == "-") {
    throw Error(Failure::usage, "the results are several files, so -o must name a directory");
  }
  report::Directory directory(path);
  const std::vector<std::filesystem::path> earlier = directory.results();
  for (const std::filesystem::path& file : earlier) {
    if (std::ranges::any_of(inputs, [&](const std::string& input) {
          std::error_code missing;
          return std::filesystem::equivalent(file, input == "-" ? "/dev/stdin" : input, missing);
        })) {
      throw Error(Failure::usage,
                  fmt::format("the results would replace the input, {}", printable(file.string())),
                  "name another directory with -o");
    }
  }
  if (!earlier.empty() && resumption != Resumption::asked && !options.is_on("force")) {
    throw Error(Failure::usage,
                fmt::format("{} already holds results or plots, such as {}", printable(path),
                            printable(earlier.front().lexically_relative(path).string())),
                fmt::format("name another directory with -o, or add --force to replace them{}",
                            resumption == Resumption::possible ? " or --resume to go on" : ""));
  }
  return directory;
}

std::uint64_t seed_from(const Options& options) {
  return options.count("seed", 0, std::numeric_limits<std::uint64_t>::max(), 1);
}

unsigned repeats_from(const Options& options, unsigned otherwise) {
  return static_cast<unsigned>(options.count("repeat", 1, most_repeats, otherwise));
}

double latency_named(std::string_view text) {
  const double seconds = parse_seconds(text, "--latency");
  // No network is as fast as a smaller number of milliseconds.
  if (seconds >= 0.01 && parse_quantity(text, "--latency").unit.empty()) {
    throw Error(Failure::usage, fmt::format("--latency '{}' could mean two things", seconds),
                fmt::format("write {0}ms or {0}s", seconds));
  }
  return seconds;
}

std::string link_asked_for(std::string_view text) {
  require_plain_point(text, "--link");
  return link_named(text);
}

double node_speed_named(std::string_view text) {
  require_plain_point(text, "--node-speed");
  return parse_factor(text, "--node-speed", least_node_speed, 1 / least_node_speed);
}

Grid scheme_lists_from(const Options& options) {
  const SchemeNames usual;
  std::vector<std::string_view> added;
  std::ranges::transform(
      plugins_from(options), std::back_inserter(added),
      [](const LoadedPlugin& plugin) -> std::string_view { return plugin.cipher; });
  const std::string usual_ciphers =
      options.on_command_line("plugin") ? comma_separated(added) : usual.cipher;
  return {expanded_list_from(options, "cipher", usual_ciphers, ciphers_in_range),
          list_from(options, "mode", usual.mode, stored_mode),
          list_from(options, "block-keys", usual.block_keys, stored_block_keys)};
}

unsigned threads_from(const Options& options) {
  return static_cast<unsigned>(options.count("threads", 1, max_threads, default_threads()));
}

bool names_workers(const Options& options) {
  const std::string_view flag = options.is_on("simulate") ? "" : options.one_of(placement_flags());
  return !flag.empty() && flag != "threads";
}

Testbed testbed_from(const Options& options, unsigned usual_threads) {
  const bool simulates = options.is_on("simulate");
  EngineSettings engine;
  if (simulates) {
    // A config file's workers are not looked at then.
    options.refuse(placement_flags(), "cannot be used with --simulate");
  } else {
    engine = call_settings_from(options, Calls::measure).engine;
    check_settings(engine);
  }
  if (!names_workers(options) && !engine.placement.threads) {
    engine.placement.threads = usual_threads;
  }
  JobSettings settings = job_settings_from(engine, program_caller());
  if (const std::optional<std::uint64_t> size = options.size("task-size")) {
    check_task_size(*size);
    settings.task_size = *size;
  }
  return {simulates ? nullptr : start_pool(engine, Stragglers::are_waited_for, program_caller()),
          settings,
          {{"simulated_latency", options.text("latency", "0.2 ms")},
           {"simulated_node_speed", options.text("node-speed", "1, unless a row says otherwise")}}};
}

void require_plain_commas(std::string_view name, std::string_view list) {
  std::vector<std::string_view> parts = split(list, ',');
  const std::vector<Numeral> items(parts.begin(), parts.end());
  // Counts are small, so 1,100 nodes are a list.
  bool ambiguous = name == "sizes" && may_be_one_size(items);
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Numeral& next = items[i];
    ambiguous |= items[i - 1].is_bare(3) && next.digits.size() == 3 && next.digits[0] == '0';
    ambiguous |= items[i - 1].is_bare(2) && next.has_unit();
  }
  if (ambiguous) {
    std::ranges::transform(parts, parts.begin(), trimmed);
    throw Error(Failure::usage,
                fmt::format("--{} '{}' could mean two things", name, printable(list)),
                printable(fmt::format("write a number with no comma in it, like 1500 or 1.5; for a "
                                      "list, put a space after each comma: '{}'",
                                      fmt::join(parts, ", "))));
  }
}

}  // namespace counterchain
