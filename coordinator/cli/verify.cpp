#include <fmt/core.h>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/transfer.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const Report& report) {
  Json json{
      {"intact", report.damage.empty()}, {"segments", report.segments}, {"damaged", Json::array()}};
  for (const Damage& damage : report.damage) {
    json["damaged"].push_back({{"offset", damage.offset},
                               {"length", damage.length},
                               {"first_segment", damage.first_segment},
                               {"segments", damage.segments},
                               {"cause", name_of(damage.cause)}});
  }
  return json;
}

int run(const Options& options) {
  const Keys keys = keys_from(options, Direction::decrypt);
  const Report report = run_job(options, [&](Engine& engine, const Control& control) {
    return engine.verify(source_from(options), keys, control);
  });
  if (options.is_on("json")) {
    print(json_text(json_of(report)));
  } else {
    for (const Damage& damage : report.damage) {
      print(fmt::format("damage: {}\n", describe(damage)));
    }
  }
  if (!report.damage.empty()) {
    throw Error(Failure::damaged, source_name(options) + " is damaged",
                "`decrypt --salvage` recovers the intact segments");
  }
  log::info(fmt::format("{} is intact ({} segment{})", source_name(options), report.segments,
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
