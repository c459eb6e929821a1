#include "coordinator/experiment/measure/rows.hpp"

#include <fmt/core.h>

namespace counterchain {
namespace {

// New columns go last.
const report::Row& columns() {
  static const report::Row names{"cipher",
                                 "mode",
                                 "block_keys",
                                 "direction",
                                 "format",
                                 "bytes",
                                 "nodes",
                                 "processes",
                                 "kernel",
                                 "placement",
                                 "transport",
                                 "link",
                                 "build",
                                 "repeat",
                                 "timing",
                                 "wall_seconds",
                                 "compute_seconds",
                                 "cpu_seconds",
                                 "cut_seconds",
                                 "send_seconds",
                                 "join_seconds",
                                 "retries",
                                 "oversubscribed",
                                 "distribution",
                                 "paper",
                                 "node_speed",
                                 "latency_seconds",
                                 "seed",
                                 "host",
                                 "emulated",
                                 "weak_scaling",
                                 "task_size",
                                 "input",
                                 "configuration",
                                 "busy",
                                 "node_speed_asked"};
  return names;
}

std::string cell_for(std::string_view column, const Json& value) {
  if (column.starts_with("node_speed")) {
    return fmt::format("{}", value.get<double>());
  }
  if (value.is_number_float()) {
    return fmt::format("{:.9f}", value.get<double>());
  }
  if (value.is_null()) {
    return "";
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

Json fields_of(const Configuration& configuration, double node_speed) {
  return {{"cipher", configuration.cipher},
          {"mode", configuration.mode},
          {"block_keys", configuration.block_keys},
          {"direction", name_of(configuration.direction)},
          {"format", configuration.sealed ? "sealed" : "raw"},
          {"bytes", configuration.bytes},
          {"nodes", configuration.nodes},
          {"processes", configuration.scheme().processes()},
          {"kernel", configuration.kernel},
          {"link", configuration.link},
          {"timing", timing_name(configuration.simulated())},
          {"distribution", configuration.full_copy ? "full-copy" : "slices"},
          {"node_speed", node_speed},
          {"latency_seconds", configuration.simulated() ? Json(configuration.latency) : Json()},
          {"emulated", !configuration.simulated() && node_speed != 1},
          {"weak_scaling", configuration.weak_scaling}};
}

std::string header_line() { return report::csv_line(columns()); }

std::string row_line(const Configuration& configuration, const Sample& sample,
                     const Json& circumstances) {
  Json fields = fields_of(configuration, sample.node_speed);
  fields.update(circumstances);
  fields.update({{"repeat", sample.round},
                 {"wall_seconds", sample.wall},
                 {"compute_seconds", sample.compute},
                 {"cpu_seconds", sample.cpu},
                 {"cut_seconds", sample.cut},
                 {"send_seconds", sample.send},
                 {"join_seconds", sample.join},
                 {"retries", sample.retries},
                 {"oversubscribed", sample.oversubscribed},
                 {"busy", sample.busy},
                 {"node_speed_asked", configuration.node_speed}});
  report::Row row;
  for (const std::string& column : columns()) {
    row.push_back(cell_for(column, fields.at(column)));
  }
  return report::csv_line(row);
}

}  // namespace counterchain
