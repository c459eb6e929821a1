#include "common/task/execute.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "common/base/clock.hpp"
#include "common/base/host.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"
#include "common/format/segment/gmac/gmac.hpp"
#include "common/format/segment/partial.hpp"
#include "common/format/segment/segment.hpp"
#include "common/task/errand_run.hpp"
#include "common/task/pack_run.hpp"
#include "common/task/segment_cursor.hpp"

namespace counterchain {
namespace {

ByteView carried(const Payload& payload, std::size_t size) {
  if (payload.data.size() != size) {
    throw Error(Failure::workers, "the task has neither data nor files");
  }
  return payload.data.bytes();
}

// Stored input is read to `room`, where it is processed in place, which halves the cache that a
// task needs. Carried input must stay whole for another attempt.
ByteView input_of(const Payload& payload, std::span<const Piece> pieces, MutableBytes room) {
  if (payload.storage == nullptr) {
    return carried(payload, room.size());
  }
  std::size_t at = 0;
  for (const Piece& piece : pieces) {
    payload.storage->read(piece.read_offset, room.subspan(at, piece.size));
    at += piece.size;
  }
  return room;
}

// The coordinator never sees output that a node stores, so it compares two results by their
// receipts. It drops a receipt once the task is done, so that memory does not grow with the file.
Bytes receipt_for(const Task& task, ByteView output) {
  const ByteView key = task.receipt_key.view();
  constexpr std::size_t half = receipt_key_size / 2;
  return key.empty() ? Bytes() : copy_of(encrypted_gmac(key.first(half), key.last(half), output));
}

// It takes as long as kilobytes of AES. The least seen, so that noise never shortens a task.
double clock_reading_seconds() {
  static const double seconds = [] {
    double least = HUGE_VAL;
    for (int reading = 0; reading < 16; ++reading) {
      const double start = thread_cpu_seconds();
      least = std::min(least, thread_cpu_seconds() - start);
    }
    return least;
  }();
  return seconds;
}

Result run(const Task& task, const Spans& work) {
  if (work.states.size() != work.pieces.size()) {
    throw Error(Failure::workers, "the task follows one that has not ended here");
  }
  const Buffer out(work.size());
  const ByteView in = input_of(work.payload, work.pieces, out.bytes());
  const double start = thread_cpu_seconds();
  KeyedScheme keyed(task.scheme, task.key.view(), task.kernel);
  Result result{.size = in.size(), .states = work.states};
  std::vector<Span> spans;
  for (std::size_t at = 0; const Piece& piece : work.pieces) {
    spans.push_back({in.subspan(at, piece.size), out.bytes().subspan(at, piece.size),
                     result.states.at(spans.size()).writable()});
    at += piece.size;
  }
  const double keyed_at = thread_cpu_seconds();
  if (!keyed.run(work.direction, spans)) {
    return {.forged = true};
  }
  const double end = thread_cpu_seconds();
  result.compute_seconds = end - start;
  result.setup_seconds = std::min(end, keyed_at + clock_reading_seconds()) - start;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    // Nothing follows a partial block, and kernels leave different states after one, which would
    // look like nodes that disagree. A state that the trailer is made from is still needed.
    if (spans[i].in.size() % task.scheme.cipher().block_size != 0 &&
        task.scheme.mode().join == nullptr) {
      std::ranges::fill(spans[i].state, 0);
    }
    if (work.payload.stores_output()) {
      work.payload.storage->write(work.pieces[i].write_offset, spans[i].out);
    }
  }
  result.receipt = receipt_for(task, out.bytes());
  result.data = work.payload.stores_output() ? Buffer() : out;
  return result;
}

// Unless they are carried apart from it, puts each plaintext where its body will be in `room`.
std::vector<SegmentToSeal> lay_out(const Task& task, const Segment& work, MutableBytes room) {
  const std::size_t keys_size = task.key.size() / work.count();
  const std::size_t head = task.scheme.sizes().head;
  std::vector<SegmentToSeal> segments;
  for (std::size_t number = 0, at = 0; number < work.count(); ++number) {
    const std::size_t size = work.size_of(number);
    const MutableBytes sealed = room.subspan(at, sealed_segment_size(task.scheme, size));
    const std::size_t start = number * work.each_size;
    const MutableBytes body = sealed.subspan(head, size);
    if (work.payload.storage != nullptr) {
      work.payload.storage->read(work.piece.read_offset + start, body);
    }
    segments.push_back({task.key.view().subspan(number * keys_size, keys_size),
                        work.payload.storage != nullptr
                            ? body
                            : carried(work.payload, work.size()).subspan(start, size),
                        sealed});
    at += sealed.size();
  }
  for (std::size_t number = segments.size(); !work.payload.room.empty() && number-- > 1;) {
    auto& [keys, plaintext, sealed] = segments[number];
    std::memmove(&sealed[head], plaintext.data(), plaintext.size());
    plaintext = sealed.subspan(head, plaintext.size());
  }
  return segments;
}

Result timed(const auto& compute) {
  const double start = thread_cpu_seconds();
  Result result = compute();
  result.compute_seconds = thread_cpu_seconds() - start;
  return result;
}

Result seal_in(const Task& task, const Segment& work, MutableBytes room) {
  const std::vector<SegmentToSeal> segments = lay_out(task, work, room);
  return timed([&] {
    seal_segments(task.scheme, task.kernel, segments);
    return Result{.size = room.size()};
  });
}

Result open_or_verify(const Task& task, Operation operation, ByteView in, MutableBytes out) {
  const ByteView keys = task.key.view();
  if (operation == Operation::open) {
    const auto size = open_segment_in_scratch(task.scheme, task.kernel, keys, in, out);
    return {.forged = !size, .size = size.value_or(0)};
  }
  return {.forged = !segment_is_authentic(task.scheme, task.kernel, keys, in)};
}

// Writes the whole pages, and puts the rest in the result. `room` starts with the output, and has
// a page to spare. Returns the output, with what was sealed of the next segment.
ByteView store_pages(const Task& task, const Segment& segment, MutableBytes room, Result& result) {
  const PageCut cut(segment, result.size);
  const ByteView output = room.first(result.size);
  Storage& storage = *segment.payload.storage;
  if (cut.spill != 0) {
    const std::uint64_t next_at = segment.piece.read_offset + segment.size();
    seal_start(
        task.scheme, task.kernel, segment.paging.next_key.view(), segment.paging.next_size,
        [&](std::uint64_t offset, MutableBytes to) { storage.read(next_at + offset, to); },
        room.subspan(output.size(), cut.spill));
  }
  storage.write(segment.piece.write_offset + cut.head,
                room.first(output.size() - cut.returned_tail + cut.spill).subspan(cut.head));
  result.data = Buffer(cut.returned());
  copy_bytes(output.first(cut.returned_head), result.data.bytes());
  copy_bytes(output.last(cut.returned_tail), result.data.bytes().last(cut.returned_tail));
  return room.first(output.size() + cut.spill);
}

Result run(const Task& task, const Segment& work) {
  const bool seals = work.operation == Operation::seal;
  const std::size_t out_size = seals ? work.sealed_size(task.scheme) : work.size();
  constexpr std::size_t body_start = Payload::body_start;
  const std::size_t head_start = body_start - task.scheme.sizes().head;
  const std::size_t out_start = seals ? head_start : body_start;
  const bool is_in_place = !work.payload.room.empty();
  const Buffer memory = is_in_place
                            ? Buffer(nullptr, work.payload.room)
                            : Buffer(body_start + out_size + (work.shared ? Paging::page_size : 0));
  const MutableBytes room = memory.bytes().subspan(out_start);
  Result result;
  if (seals) {
    result = seal_in(task, work, room.first(out_size));
  } else {
    const ByteView in =
        input_of(work.payload, {&work.piece, 1}, memory.bytes().subspan(head_start, work.size()));
    result = timed([&] { return open_or_verify(task, work.operation, in, room.first(out_size)); });
  }
  if (result.forged) {
    return result;
  }
  ByteView output = room.first(result.size);
  if (!work.payload.stores_output()) {
    result.data = memory.part(out_start, result.size);
  } else if (work.shared) {
    output = store_pages(task, work, room, result);
  } else if (work.operation != Operation::verify) {
    work.payload.storage->write(work.piece.write_offset, output);
  }
  result.receipt = receipt_for(task, output);
  return result;
}

Result run(const Task& task, const Pack& /*work*/) {
  const std::unique_ptr<PackRun> pack = start_pack(task, task.size());
  while (const std::optional<Task> next = pack->next()) {
    const auto& segment = std::get<Segment>(next->work);
    pack->take(segment.piece, run(*next, segment));
  }
  return pack->finish();
}

Result run(const Task& /*task*/, const Errands& work) { return run_errands(work); }

Payload random_payload(std::size_t size) {
  const Buffer data(size);
  fill_random(data.bytes());
  return {data};
}

Task sample_of_work(const Task& task, Spans spans, std::size_t size) {
  std::ranges::fill(spans.pieces,
                    Piece{size / spans.pieces.size() / max_block_size * max_block_size});
  spans.payload = random_payload(spans.size());
  spans.states.resize(spans.pieces.size(), Secret(task.scheme.sizes().state));
  spans.place.reset();
  return {task.scheme, task.kernel, task.key, spans};
}

// Of so many segments of that size.
Task sample_of_segments(const Task& task, Operation operation, std::size_t size,
                        std::size_t count = 1) {
  Task sample{task.scheme, task.kernel, Secret::random(count * segment_keys_size(task.scheme)),
              Segment{.piece = {count * size},
                      .payload = random_payload(count * size),
                      .each_size = count == 1 ? 0 : size}};
  if (operation != Operation::seal) {
    // A segment whose tag is wrong would not be decrypted.
    const Buffer sealed = execute_here(sample).data;
    sample.work = Segment{on_segments(operation), {sealed.size()}, {sealed}};
  }
  return sample;
}

Task sample_of_work(const Task& task, const Segment& segment, std::size_t size) {
  return sample_of_segments(task, segment.operation, size, segment.count());
}

Task sample_of_work(const Task& task, const Pack& pack, std::size_t size) {
  return sample_of_segments(task, pack.operation, size, width_of(task));
}

Task sample_of_work(const Task& task, const Errands& /*errands*/, std::size_t size) {
  return sample_of_segments(task, Operation::seal, size);
}

}  // namespace

Result execute(const Task& task) {
  return std::visit([&](const auto& work) { return run(task, work); }, task.work);
}

Result execute_here(Task task) {
  task.kernel = auto_kernel;
  return execute(task);
}

std::size_t width_of(const Task& task) {
  if (const auto* segment = std::get_if<Segment>(&task.work)) {
    return segment->count();
  }
  const auto* pack = std::get_if<Pack>(&task.work);
  return pack == nullptr || pack->operation != Operation::seal
             ? 1
             : SegmentCursor::segments_in_task(task.scheme, task.kernel, default_segment_size,
                                               task.size());
}

Task sample_of(const Task& task, std::size_t size) {
  return std::visit([&](const auto& work) { return sample_of_work(task, work, size); }, task.work);
}

Reply answer(const Ticket& ticket, const Task& task,
             const std::function<Result(const Task&)>& way) {
  try {
    const double started = wall_seconds();
    Result result = way(task);
    return {ticket, std::move(result), Stay{started, started, wall_seconds()}};
  } catch (const Error& error) {
    return {ticket, error};
  } catch (const std::bad_alloc&) {
    return {ticket, Error(Failure::workers, "out of memory", limit_behind(ENOMEM))};
  } catch (const std::exception& error) {
    return {ticket, Error(Failure::io, error.what())};
  } catch (...) {
    return {ticket, Error(Failure::io, "a task failed with an exception of unknown type")};
  }
}

}  // namespace counterchain
