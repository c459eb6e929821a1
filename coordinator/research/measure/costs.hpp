#pragma once

#include <linux/perf_event.h>

#include <optional>

#include "common/base/file.hpp"
#include "coordinator/research/measure/configuration.hpp"
#include "coordinator/research/report/json.hpp"
#include "coordinator/research/report/table.hpp"

// What papers on light ciphers print: cycles for each byte, and the time of a key's set-up.
namespace counterchain {

// Counts what this thread does outside the operating system. Most virtual machines have no
// counter of cycles.
class EventCounter {
 public:
  explicit EventCounter(perf_type_id type = PERF_TYPE_HARDWARE,
                        std::uint64_t event = PERF_COUNT_HW_CPU_CYCLES);

  bool is_there() const { return file_.descriptor() >= 0; }
  // Nothing if the counter was not running for all of it.
  std::optional<std::uint64_t> count(const std::function<void()>& work) const;

 private:
  File file_;
};

// On one thread of this host: a row for each scheme, kernel and direction that it can run.
Json measure_costs(const std::vector<Configuration>& configurations, const EventCounter& cycles);

// Of a sweep's summary, if that has costs.
std::optional<report::Table> costs_table(const Json& summary);

}  // namespace counterchain
