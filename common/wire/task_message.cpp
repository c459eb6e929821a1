#include "common/wire/task_message.hpp"

#include <tuple>

#include "proto/wire.pb.h"

namespace counterchain {
namespace {

void require(bool sound, const std::string& field) {
  if (!sound) {
    throw Error(Failure::workers, "the task has a bad " + field);
  }
}

Buffer put_work(const Spans& spans, proto::Task& task) {
  proto::Spans& out = *task.mutable_spans();
  out.set_decrypts(spans.direction == Direction::decrypt);
  for (const Piece& piece : spans.pieces) {
    out.add_sizes(piece.size);
  }
  for (const Secret& state : spans.states) {
    out.add_states()->assign(text_of(state.view()));
  }
  if (spans.place) {
    out.mutable_place()->set_chain(spans.place->chain);
    out.mutable_place()->set_number(spans.place->number);
    out.mutable_place()->set_is_last(spans.place->is_last);
  }
  return spans.payload.data;
}

Spans spans_from(const proto::Spans& in, const Buffer& data) {
  require(in.sizes_size() >= 1 && std::cmp_less_equal(in.sizes_size(), max_processes) &&
              (in.states_size() == in.sizes_size() || (in.states().empty() && in.has_place())),
          "number of pieces");
  Spans spans{.direction = in.decrypts() ? Direction::decrypt : Direction::encrypt,
              .payload = {data}};
  for (const std::uint64_t size : in.sizes()) {
    require(size <= max_task_size, "size");
    spans.pieces.push_back({size});
  }
  for (const std::string& state : in.states()) {
    spans.states.emplace_back(bytes_of(state));
  }
  if (in.has_place()) {
    require(in.place().chain() < max_processes, "chain");
    spans.place = {in.place().chain(), in.place().number(), in.place().is_last()};
  }
  require(data.size() == spans.size(), "data frame");
  return spans;
}

Buffer put_work(const Segment& segment, proto::Task& task) {
  proto::Segment& out = *task.mutable_segment();
  out.set_operation(static_cast<proto::Operation>(segment.operation));
  out.set_size(segment.size());
  if (segment.shared) {
    proto::Segment::Shared& files = *out.mutable_shared();
    files.set_input(segment.shared->input);
    files.set_output(segment.shared->output);
    files.set_input_size(segment.shared->input_size);
    files.set_input_modified_nanoseconds(segment.shared->input_modified_nanoseconds);
    files.mutable_input_sample()->assign(text_of(segment.shared->input_sample));
    files.set_read_offset(segment.piece.read_offset);
    files.set_write_offset(segment.piece.write_offset);
    files.set_start_is_taken(segment.paging.start_is_taken);
    files.mutable_next_key()->assign(text_of(segment.paging.next_key.view()));
    files.set_next_size(segment.paging.next_size);
  }
  return segment.payload.data;
}

Segment segment_from(const proto::Segment& in, const Buffer& data) {
  require(in.operation() >= proto::SEAL &&
              in.operation() <= (in.has_shared() ? proto::OPEN : proto::VERIFY),
          "operation");
  require(data.size() == (in.has_shared() ? 0 : in.size()), "data frame");
  const proto::Segment::Shared& files = in.shared();
  require(std::max(files.read_offset(), files.write_offset()) >> 62 == 0, "offset");
  require(files.next_size() == 0 ||
              (in.operation() == proto::SEAL && files.next_size() >= Paging::page_size &&
               files.next_size() <= max_task_size),
          "next segment");
  Segment segment{static_cast<Operation>(in.operation()),
                  {in.size(), files.read_offset(), files.write_offset()},
                  {data}};
  if (in.has_shared()) {
    segment.shared = {files.input(), files.output(), files.input_size(),
                      files.input_modified_nanoseconds(), copy_of(bytes_of(files.input_sample()))};
    segment.paging = {files.start_is_taken(), Secret(bytes_of(files.next_key())),
                      files.next_size()};
  }
  return segment;
}

// Its parts are too many for the first frame, and hold no secret.
Buffer put_work(const Pack& pack, proto::Task& task) {
  task.set_pack(static_cast<proto::Operation>(pack.operation));
  proto::Pack out;
  out.set_file(pack.file);
  out.mutable_header()->assign(text_of(pack.header));
  out.set_size(pack.plaintext_size);
  out.set_tree(pack.tree);
  for (const Part& part : pack.parts) {
    proto::Pack::Part& added = *out.add_parts();
    added.set_path(part.path);
    added.set_offset(part.offset);
    added.set_length(part.length);
    added.set_pack_offset(part.pack_offset);
    added.set_size(part.stamp.size);
    added.set_modified_nanoseconds(part.stamp.modified_nanoseconds);
  }
  Buffer frame(out.ByteSizeLong());
  std::ignore = out.SerializeWithCachedSizesToArray(frame.bytes().data());
  return frame;
}

Pack pack_from(proto::Operation operation, ByteView frame) {
  require(proto::Operation_IsValid(operation), "operation");
  // Parsing multiplies the size of a crafted message, so bound it first.
  constexpr std::size_t max_frame_size = 16 * mebibyte;
  proto::Pack in;
  require(frame.size() <= max_frame_size &&
              in.ParseFromArray(frame.data(), static_cast<int>(frame.size())) &&
              !in.parts().empty() && in.size() <= max_task_size,
          "pack");
  Pack pack{static_cast<Operation>(operation), in.file(), copy_of(bytes_of(in.header())), in.size(),
            in.tree()};
  for (const proto::Pack::Part& part : in.parts()) {
    require(part.pack_offset() >= (pack.parts.empty() ? 0 : pack.parts.back().pack_end()) &&
                part.pack_offset() < in.size() && part.length() != 0 &&
                part.length() <= in.size() - part.pack_offset() && part.offset() >> 63 == 0,
            "pack");
    pack.parts.push_back({part.path(),
                          part.offset(),
                          part.length(),
                          part.pack_offset(),
                          {part.size(), part.modified_nanoseconds()}});
  }
  // A gap would be sealed from whatever the memory held.
  require(operation != proto::SEAL || pack.size() == in.size(), "pack");
  return pack;
}

}  // namespace

Buffer put_task(const Task& task, proto::Task& out) {
  const SchemeNames names = task.scheme.names();
  out.set_cipher(names.cipher);
  out.set_mode(names.mode);
  out.set_block_keys(names.block_keys);
  out.set_processes(names.processes);
  out.set_kernel(task.kernel);
  out.mutable_key()->assign(text_of(task.key.view()));
  out.mutable_receipt_key()->assign(text_of(task.receipt_key.view()));
  out.set_one_at_a_time(task.pacing.one_at_a_time);
  out.set_least_seconds(task.pacing.least_seconds);
  return std::visit([&](const auto& work) { return put_work(work, out); }, task.work);
}

Task task_from(const proto::Task& in, const Buffer& data) {
  Task task{.scheme = Scheme({in.cipher(), in.mode(), in.block_keys(), in.processes()}),
            .kernel = in.kernel(),
            .key = Secret(bytes_of(in.key())),
            .receipt_key = Secret(bytes_of(in.receipt_key())),
            .pacing = {in.one_at_a_time(), in.least_seconds()}};
  require(in.least_seconds() >= 0, "least time");
  require(task.receipt_key.empty() || task.receipt_key.size() == receipt_key_size, "receipt key");
  if (in.has_segment()) {
    task.work = segment_from(in.segment(), data);
  } else if (in.work_case() == proto::Task::kPack) {
    task.work = pack_from(in.pack(), data.bytes());
  } else {
    task.work = spans_from(in.spans(), data);
  }
  require(task.size() <= max_task_size, "size");
  return task;
}

}  // namespace counterchain
