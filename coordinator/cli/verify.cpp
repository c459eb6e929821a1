#include <fmt/core.h>

#include <array>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/progress_bar.hpp"
#include "coordinator/job/open_job.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const OpenReport& report) {
  // In the order of Damage::Cause.
  constexpr std::array causes{"segment", "end", "cut", "extended", "unreadable"};
  Json json{
      {"intact", report.damage.empty()}, {"segments", report.segments}, {"damaged", Json::array()}};
  for (const Damage& damage : report.damage) {
    json["damaged"].push_back({{"offset", damage.offset},
                               {"length", damage.length},
                               {"first_segment", damage.first_segment},
                               {"segments", damage.segments},
                               {"cause", causes.at(static_cast<std::size_t>(damage.cause))}});
  }
  return json;
}

OpenReport check(const Options& options, Input& input, const Credentials& credentials) {
  const Container container = unlock_input(options, input, credentials);
  ProgressBar bar(input.size(), true);
  JobSettings settings = job_settings_from(options, container.scheme);
  settings.progress = [&](std::uint64_t done) { bar.update(done); };
  return verify_sealed(container, input, *pool_from(options), settings);
}

int run(const Options& options) {
  const Credentials credentials = credentials_from(options, Direction::decrypt);
  const auto input = open_input(input_path(options));
  const OpenReport report = check(options, *input, credentials);
  if (options.is_on("json")) {
    print(json_text(json_of(report)));
  } else {
    for (const Damage& damage : report.damage) {
      print(fmt::format("damage: {}\n", describe(damage)));
    }
  }
  if (!report.damage.empty()) {
    throw Error(Failure::damaged, input->name() + " is damaged",
                "`decrypt --salvage` recovers the intact segments");
  }
  log::info(fmt::format("{} is intact ({} segment{})", input->name(), report.segments,
                        report.segments == 1 ? "" : "s"));
  return 0;
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .synopsis = "[IN] KEYS [--json]",
          .summary = "Authenticate every segment of a sealed file, and name any damage",
          .examples = {"counterchain verify -k my.key data.tar.cch"},
          .options = {key_options(Direction::decrypt),
                      {"Work", {json_option, threads_option, kernel_option}}},
          .max_operands = 1,
          .run = run};
}

}  // namespace counterchain
