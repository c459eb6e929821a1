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

namespace counterchain {
namespace {

// Stored input is read to `room`, where it is processed in place, which halves the cache that a
// task needs. Carried input must stay whole for another attempt.
ByteView input_of(const Payload& payload, std::span<const Piece> pieces, MutableBytes room) {
  if (payload.storage == nullptr) {
    if (payload.data.size() != room.size()) {
      throw Error(Failure::workers, "the task has neither data nor files");
    }
    return payload.data.bytes();
  }
  std::size_t at = 0;
  for (const Piece& piece : pieces) {
    payload.storage->read(piece.read_offset, room.subspan(at, piece.size));
    at += piece.size;
  }
  return room;
}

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

Result compute(const Task& task, Operation operation, ByteView in, MutableBytes out) {
  const ByteView keys = task.key.view();
  if (operation == Operation::seal) {
    seal_segment(task.scheme, task.kernel, keys, in, out);
    return {.size = out.size()};
  }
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
  const std::size_t out_size = seals ? sealed_segment_size(task.scheme, work.size()) : work.size();
  constexpr std::size_t body_start = Payload::body_start;
  const std::size_t head_start = body_start - task.scheme.sizes().head;
  const std::size_t out_start = seals ? head_start : body_start;
  const bool is_in_place = !work.payload.room.empty();
  const Buffer memory = is_in_place
                            ? Buffer(nullptr, work.payload.room)
                            : Buffer(body_start + out_size + (work.shared ? Paging::page_size : 0));
  const MutableBytes room = memory.bytes().subspan(out_start);
  const ByteView in =
      input_of(work.payload, {&work.piece, 1},
               memory.bytes().subspan(seals ? body_start : head_start, work.size()));
  const double start = thread_cpu_seconds();
  Result result = compute(task, work.operation, in, room.first(out_size));
  result.compute_seconds = thread_cpu_seconds() - start;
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
  const std::unique_ptr<PackRun> pack = start_pack(task);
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

Task sample_of_work(const Task& task, const auto& segments, std::size_t size) {
  Task sample{task.scheme, task.kernel, Secret::random(segment_keys_size(task.scheme)),
              Segment{Operation::seal, {size}, random_payload(size)}};
  if (segments.operation != Operation::seal) {
    // A segment whose tag is wrong would not be decrypted.
    const Buffer sealed = execute_here(sample).data;
    sample.work = Segment{on_segments(segments.operation), {sealed.size()}, {sealed}};
  }
  return sample;
}

Task sample_of_work(const Task& task, const Errands& /*errands*/, std::size_t size) {
  return sample_of_work(task, Segment(), size);
}

}  // namespace

Result execute(const Task& task) {
  return std::visit([&](const auto& work) { return run(task, work); }, task.work);
}

Result execute_here(Task task) {
  task.kernel = auto_kernel;
  return execute(task);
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
