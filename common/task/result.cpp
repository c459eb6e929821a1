#include "common/task/result.hpp"

#include <algorithm>
#include <cmath>

#include "common/format/segment/gmac/gmac.hpp"
#include "common/format/segment/segment.hpp"

namespace counterchain {
namespace {

bool output_fits(const Result& result, const Task& task, std::uint64_t returned) {
  return result.faults.empty() && result.data.size() == returned &&
         result.receipt.size() == (task.receipt_key.empty() ? 0 : sizeof(Tag));
}

bool fits_work(const Result& result, const Task& task, const Spans& spans) {
  // Its reply has overtaken that of the task before it.
  if (spans.states.empty()) {
    return false;
  }
  if (result.forged) {
    return result.size == 0 && result.faults.empty() && spans.direction == Direction::decrypt;
  }
  return result.size == spans.size() &&
         output_fits(result, task, spans.payload.stores_output() ? 0 : result.size) &&
         std::ranges::equal(result.states, spans.states, {}, &Secret::size, &Secret::size);
}

bool fits_work(const Result& result, const Task& task, const Segment& segment) {
  if (result.forged) {
    return result.size == 0 && result.faults.empty() && segment.operation != Operation::seal;
  }
  const std::uint64_t in = segment.size();
  const std::uint64_t out = result.size;
  const bool size_fits =
      (segment.operation == Operation::seal && out == segment.sealed_size(task.scheme)) ||
      (segment.operation == Operation::open && out < in &&
       sealed_segment_size(task.scheme, out) == in) ||
      (segment.operation == Operation::verify && out == 0);
  const std::uint64_t unstored = segment.payload.stores_output() ? 0 : out;
  return size_fits && result.states.empty() &&
         output_fits(result, task, segment.shared ? PageCut(segment, out).returned() : unstored);
}

// A cell is left out only for a reason.
bool cells_fit(const Result& result, const Pack& pack) {
  auto got = result.cells.begin();
  std::uint64_t size = 0;
  for (const Part& part : pack.parts) {
    for (auto cell = part.cells.begin(); cell != part.cells.end() && got != result.cells.end();
         ++cell, ++got) {
      const bool is_wanted = got->source < CellResult::Source::unread && !pack.file.empty() &&
                             got->print != cell->print;
      if (got->source > CellResult::Source::unread || got->stored_length > cell->length ||
          (got->stored_length != 0) != is_wanted || size >= pack.size_wanted) {
        return false;
      }
      size += got->stored_length;
    }
  }
  return got == result.cells.end() && (size == 0) == (result.stored_size == 0);
}

bool fits_work(const Result& result, const Task& /*task*/, const Pack& pack) {
  const auto is_of_a_part = [&](const Sighting& found) { return found.number < pack.parts.size(); };
  return !result.forged && result.size == pack.size() &&
         std::ranges::all_of(result.sightings, is_of_a_part) &&
         (pack.operation != Operation::seal || (!result.cells.empty() && cells_fit(result, pack)));
}

// A snapshot is made of them, and no reader would take one with others.
bool are_names_in_order(std::string_view names) {
  for (std::string_view last; !names.empty();) {
    const std::string_view name = take_name(names);
    if (name <= std::exchange(last, name) || name == "." || name == ".." ||
        name.find('/') != std::string_view::npos) {
      return false;
    }
  }
  return true;
}

bool fits_work(const Result& result, const Task& /*task*/, const Errands& errands) {
  return !result.forged && result.size == 0 &&
         (!result.faults.empty() || result.sightings.size() == errands.list.size()) &&
         std::ranges::all_of(result.sightings, [](const Sighting& found) {
           return S_ISLNK(found.status.st_mode) || are_names_in_order(found.content);
         });
}

}  // namespace

PageCut::PageCut(const Segment& segment, std::uint64_t output_size)
    : head(std::min(output_size, -segment.piece.write_offset % Paging::page_size)),
      returned_head(segment.paging.start_is_taken ? 0 : head) {
  const std::uint64_t tail = (output_size - head) % Paging::page_size;
  if (segment.paging.next_size == 0) {
    returned_tail = tail;
  } else {
    spill = -tail % Paging::page_size;
  }
}

bool fits(const Result& result, const Task& task) {
  return std::isfinite(result.compute_seconds) && result.setup_seconds >= 0 &&
         result.setup_seconds <= result.compute_seconds &&
         std::visit([&](const auto& work) { return fits_work(result, task, work); }, task.work);
}

Digest summary_of(const Result& result) {
  std::array<std::uint8_t, 9> facts{static_cast<std::uint8_t>(result.forged)};
  store_le64(result.size, &facts[1]);
  Digest summary = sha256({facts, result.receipt, result.data.bytes()});
  for (const Secret& state : result.states) {
    summary = sha256({summary, state.view()});
  }
  return summary;
}

}  // namespace counterchain
