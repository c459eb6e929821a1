#include "common/task/task.hpp"

#include <algorithm>

#include "common/format/segment/segment.hpp"

namespace counterchain {
namespace {

Demands demands_with(const Payload& payload, std::uint64_t size) {
  return {size, payload.returns_output ? size : payload.data.size()};
}

}  // namespace

std::uint64_t Spans::size() const {
  std::uint64_t total = 0;
  for (const Piece& piece : pieces) {
    total += piece.size;
  }
  return total;
}

std::uint64_t Segment::sealed_size(const Scheme& scheme) const {
  std::uint64_t total = 0;
  for (std::uint64_t number = 0; number < count(); ++number) {
    total += sealed_segment_size(scheme, size_of(number));
  }
  return total;
}

Demands demands_of(const Task& task) {
  return std::visit(
      Cases{[](const Spans& spans) {
              Demands demands = demands_with(spans.payload, spans.size());
              demands.place = spans.place;
              demands.lacks_start = spans.states.empty();
              return demands;
            },
            [](const Segment& segment) {
              Demands demands = demands_with(segment.payload, segment.size());
              demands.writes = segment.shared.has_value();
              return demands;
            },
            [](const Pack& pack) {
              const bool opens = pack.operation == Operation::open;
              // A second node would leave the first still writing when the files get their names.
              const Retry reading = opens ? Retry::agrees_after_silence : Retry::agrees;
              return Demands{.bytes = pack.size(),
                             .long_running = true,
                             .writes = opens,
                             .retry = pack.operation == Operation::seal ? Retry::differs : reading};
            },
            [](const Errands& errands) {
              const bool changes = std::ranges::any_of(errands.list, &Errand::changes);
              return Demands{.long_running = true,
                             .retry = changes ? Retry::agrees_after_silence : Retry::differs};
            }},
      task.work);
}

Task starting_from(Task task, std::vector<Secret> states) {
  std::get<Spans>(task.work).states = std::move(states);
  return task;
}

Task without_data(Task task) {
  std::visit(Cases{[](auto& work) { work.payload.data = {}; }, [](Pack& /*pack*/) {},
                   [](Errands& /*errands*/) {}},
             task.work);
  return task;
}

unsigned loop_of(const Task& task) {
  return std::visit(Cases{[](const Spans& spans) { return static_cast<unsigned>(spans.direction); },
                          [](const Errands& /*errands*/) { return 2U; },
                          [](const auto& work) {
                            return 2 + static_cast<unsigned>(on_segments(work.operation));
                          }},
                    task.work);
}

}  // namespace counterchain
