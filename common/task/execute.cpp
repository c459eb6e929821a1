#include "common/task/execute.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "common/base/clock.hpp"
#include "common/base/limits.hpp"
#include "common/mode/keyed_scheme.hpp"
#include "common/segment/scratch.hpp"
#include "common/segment/segment.hpp"
#include "common/task/pack_run.hpp"
#include "common/task/pages.hpp"
#include "common/task/receipt.hpp"

namespace counterchain {
namespace {

struct Workspace {
  ByteView in;
  Buffer out;
  // The same, with what a paged task needs after it.
  MutableBytes room;
};

// Stored input is read to where it can be processed in place, which halves the cache that a task
// needs. Carried input must stay whole for another attempt.
Workspace prepare(const Task& task) {
  const std::size_t size = task.size();
  const bool seals = task.operation == Operation::seal_segment;
  const std::size_t out_size = seals ? sealed_segment_size(task.scheme, size) : size;
  const std::size_t head = task.is_segment() ? task.scheme.sizes().head : 0;
  // The body starts on a cache line.
  constexpr std::size_t body_start = 64;
  const Buffer memory(body_start + out_size + (task.paging ? Paging::page_size : 0));
  const std::size_t out_start = seals ? body_start - head : body_start;
  const Buffer out = memory.part(out_start, out_size);
  const MutableBytes room = memory.bytes().subspan(out_start);
  if (task.storage == nullptr) {
    if (task.data.size() < size) {
      throw Error(Failure::workers, "the task has neither data nor files");
    }
    return {task.data.bytes(), out, room};
  }
  const MutableBytes in = memory.bytes().subspan(seals ? body_start : body_start - head, size);
  std::size_t at = 0;
  for (const Piece& piece : task.pieces) {
    task.storage->read(piece.read_offset, in.subspan(at, piece.size));
    at += piece.size;
  }
  return {in, out, room};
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

// Its compute time is that of the blocks alone.
Result run_spans(const Task& task, ByteView in, MutableBytes out) {
  KeyedScheme keyed(task.scheme, task.key.view(), task.kernel);
  Result result{.size = in.size()};
  result.states.reserve(task.pieces.size());
  std::vector<Span> spans;
  std::size_t at = 0;
  for (const Piece& piece : task.pieces) {
    spans.push_back({in.subspan(at, piece.size), out.subspan(at, piece.size),
                     result.states.emplace_back(piece.state).writable()});
    at += piece.size;
  }
  const Direction direction =
      task.operation == Operation::encrypt_spans ? Direction::encrypt : Direction::decrypt;
  const double start = thread_cpu_seconds();
  const bool authentic = keyed.run(direction, spans);
  const double seconds = thread_cpu_seconds() - start;
  result.compute_seconds = std::max(0.0, seconds - clock_reading_seconds());
  if (!authentic) {
    return {.forged = true, .compute_seconds = result.compute_seconds};
  }
  // Nothing follows a partial block, and kernels leave different states after one, which would
  // look like nodes that disagree. A state that the trailer is made from is still needed.
  for (const Span& span : spans) {
    if (span.in.size() % task.scheme.cipher().block_size != 0 &&
        task.scheme.mode().join == nullptr) {
      std::ranges::fill(span.state, 0);
    }
  }
  return result;
}

Result compute(const Task& task, ByteView in, MutableBytes out) {
  const ByteView keys = task.key.view();
  switch (task.operation) {
    case Operation::seal_segment:
      seal_segment(task.scheme, task.kernel, keys, in, out);
      return {.size = out.size()};
    case Operation::open_segment: {
      const auto size = open_segment_in_scratch(task.scheme, task.kernel, keys, in, out);
      return {.forged = !size, .size = size.value_or(0)};
    }
    case Operation::verify_segment:
      return {.forged = !segment_is_authentic(task.scheme, task.kernel, keys, in)};
    default:
      return run_spans(task, in, out);
  }
}

void store(const Task& task, ByteView output) {
  for (const Piece& piece : task.pieces) {
    const std::size_t size = task.is_segment() ? output.size() : piece.size;
    task.storage->write(piece.write_offset, output.first(size));
    output = output.subspan(size);
  }
}

Result run_pack(const Task& task) {
  PackRun run(task);
  while (run.has_next()) {
    const Task segment = run.next();
    run.take(segment.pieces[0], execute(segment));
  }
  return run.finish();
}

}  // namespace

Result execute(const Task& task) {
  if (task.pack) {
    return run_pack(task);
  }
  const auto [in, out, room] = prepare(task);
  const double start = thread_cpu_seconds();
  Result result = compute(task, in, out.bytes());
  const double seconds = thread_cpu_seconds() - start;
  result.setup_seconds = task.is_segment() ? 0 : seconds - result.compute_seconds;
  result.compute_seconds = seconds;
  if (result.forged) {
    return result;
  }
  const Buffer output = out.part(0, result.size);
  if (task.wants_digest) {
    result.digest = receipt_for(output.bytes(), task.receipt_key, task.kernel);
  }
  if (!task.stores_output()) {
    result.data = output;
  } else if (task.paging) {
    store_pages(task, room, result);
  } else if (task.operation != Operation::verify_segment) {
    store(task, output.bytes());
  }
  return result;
}

Result execute_here(Task task) {
  task.kernel = auto_kernel;
  return execute(task);
}

Task model_of(const Task& task) {
  return task.pack ? Task{on_segments(task.operation), task.scheme, task.kernel,
                          Secret::random(segment_keys_size(task.scheme)), task.pieces}
                   : Task{task.operation, task.scheme, task.kernel, task.key, task.pieces};
}

Task sample_of(const Task& task, std::size_t size) {
  Task sample = model_of(task);
  for (Piece& piece : sample.pieces) {
    piece.size = size / sample.pieces.size() / max_block_size * max_block_size;
  }
  sample.data = Buffer(sample.size());
  fill_random(sample.data.bytes());
  if (sample.operation == Operation::open_segment) {
    // A segment whose tag is wrong would not be decrypted.
    sample.operation = Operation::seal_segment;
    sample.data = execute(sample).data;
    sample.pieces[0].size = sample.data.size();
    sample.operation = Operation::open_segment;
  }
  return sample;
}

Reply answer(const Ticket& ticket, const Task& task) {
  try {
    const double started = wall_seconds();
    Result result = execute(task);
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
