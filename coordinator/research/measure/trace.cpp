#include "coordinator/research/measure/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace counterchain {
namespace {

// Nodes follow it. Viewers take 0 for the kernel's idle task.
constexpr std::size_t coordinator_process = 1;

double microseconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

}  // namespace

Trace::Trace(std::unique_ptr<Output> output)
    : output_(std::move(output)), unwritten_(fmt::format("{}\"traceEvents\":[", opening)) {
  label(coordinator_process, {}, "coordinator");
}

void Trace::add(const std::string& title, const ScheduleStats& job) {
  for (; processes_named_ < job.nodes.size(); ++processes_named_) {
    label(coordinator_process + 1 + processes_named_, {}, job.nodes[processes_named_].name);
  }
  const Timeline& timeline = job.timeline;
  offset_ = end_ - timeline.start;
  end_ = timeline.end + offset_;
  add_slice({coordinator_process, "job", 0}, title, timeline.start, timeline.end,
            {{"retries", job.retries}});
  for (const Timeline::Step& step : timeline.steps) {
    add_slice({coordinator_process, "steps", 1}, step.name, step.start, step.end, Json::object());
  }
  for (const Trip& trip : timeline.trips) {
    add_trip(trip);
  }
}

void Trace::add_trip(const Trip& trip) {
  Json details{{"task", trip.task}, {"bytes", trip.bytes}};
  if (trip.processes.any()) {
    details["processes"] = numbers_of(trip.processes);
  }
  const std::size_t process = coordinator_process + 1 + trip.node;
  const Stay& stay = trip.stay;
  add_slice({process, "sending", 0}, "send", trip.sent, stay.arrived, details);
  if (stay.started > stay.arrived) {
    add_slice({process, "waiting", 1}, "wait", stay.arrived, stay.started, details);
  }
  add_slice({process, "computing", 2}, trip.repeated ? "compute again" : "compute", stay.started,
            stay.finished, details);
  add_slice({process, "returning", 3}, "return", stay.finished, trip.received, details);
}

void Trace::label(std::size_t process, std::optional<std::size_t> thread, std::string_view name) {
  const auto put_one = [&](const char* field, const Json& value) {
    Json event{{"name", fmt::format("{}_{}", thread ? "thread" : "process", field)},
               {"ph", "M"},
               {"pid", process}};
    if (thread) {
      event["tid"] = *thread;
    }
    event["args"][field] = value;
    put(event);
  };
  put_one("name", name);
  put_one("sort_index", thread.value_or(process));
}

void Trace::add_slice(const Row& row, std::string_view name, double start, double end,
                      const Json& details) {
  // A gap keeps a viewer's rounding from making neighbours overlap.
  constexpr std::int64_t gap = 2;
  constexpr std::size_t rows_for_a_rank = 100'000;
  const std::int64_t from = std::llround(1e9 * (start + offset_));
  const std::int64_t until = std::llround(1e9 * (end + offset_));
  auto& rows = rows_[{row.process, row.rank}];
  std::size_t thread = 0;
  if (const auto busy = rows.upper_bound(from); busy != rows.begin()) {
    thread = rows.extract(std::prev(busy)).mapped();
  } else {
    // Viewers take threads of one number for the same thread, whatever their process.
    thread = (4 * row.process + row.rank) * rows_for_a_rank + rows.size();
    label(row.process, thread, row.name);
  }
  rows.emplace(until, thread);
  put({{"name", name},
       {"ph", "X"},
       {"pid", row.process},
       {"tid", thread},
       {"ts", microseconds(from)},
       {"dur", microseconds(std::max<std::int64_t>(0, until - from - gap))},
       {"args", details}});
}

void Trace::put(const Json& event) {
  unwritten_ += std::exchange(has_events_, true) ? ",\n" : "\n";
  unwritten_ += json_line(event);
  if (unwritten_.size() > mebibyte) {
    flush();
  }
}

void Trace::flush() {
  output_->write(written_, bytes_of(unwritten_));
  written_ += std::exchange(unwritten_, {}).size();
}

Output& Trace::close() {
  unwritten_ += "\n]}\n";
  flush();
  return *output_;
}

}  // namespace counterchain
