#include "common/wire/task_message.hpp"

#include "common/format/pack/compression.hpp"
#include "common/wire/errand_message.hpp"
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
  out.set_each_size(segment.each_size);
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
  require(in.each_size() == 0 || (in.operation() == proto::SEAL && in.each_size() < in.size() &&
                                  (in.size() - 1) / in.each_size() < Segment::most_at_once),
          "number of segments");
  const proto::Segment::Shared& files = in.shared();
  require(std::max(files.read_offset(), files.write_offset()) >> 62 == 0, "offset");
  require(files.next_size() == 0 ||
              (in.operation() == proto::SEAL && files.next_size() >= Paging::page_size &&
               files.next_size() <= max_task_size),
          "next segment");
  Segment segment{static_cast<Operation>(in.operation()),
                  {in.size(), files.read_offset(), files.write_offset()},
                  {data}};
  segment.each_size = in.each_size();
  if (in.has_shared()) {
    segment.shared = {files.input(), files.output(), files.input_size(),
                      files.input_modified_nanoseconds(), copy_of(bytes_of(files.input_sample()))};
    segment.paging = {files.start_is_taken(), Secret(bytes_of(files.next_key())),
                      files.next_size()};
  }
  return segment;
}

// Its parts are too many for the first frame, which alone is wiped, and so takes the keys.
Buffer put_work(const Pack& pack, proto::Task& task) {
  task.set_pack(static_cast<proto::Operation>(pack.operation));
  task.mutable_print_keys()->assign(text_of(pack.print_keys.view()));
  proto::Pack out;
  out.set_file(pack.file);
  out.mutable_header()->assign(text_of(pack.header));
  out.set_plaintext_size(pack.plaintext_size);
  out.set_stored_size(pack.stored_size);
  out.set_tree(pack.tree);
  out.set_compression(pack.compression);
  out.set_size_wanted(pack.size_wanted);
  out.set_is_read_whole(pack.is_read_whole);
  out.set_shows_view(pack.shows_view);
  for (const Part& part : pack.parts) {
    proto::Pack::Part& added = *out.add_parts();
    added.set_path(part.path);
    added.mutable_cells()->assign(text_of(bytes_of_records(part.cells)));
    added.set_size(part.stamp.size);
    added.set_modified_nanoseconds(part.stamp.modified_nanoseconds);
    added.set_changed_nanoseconds(part.stamp.changed_nanoseconds);
    added.set_inode(part.inode);
    added.set_is_unopened(part.is_unopened);

    if (part.whole) {
      put_metadata(*part.whole, *added.mutable_whole());
    }
    if (!part.sealed.bytes.empty()) {
      added.mutable_header()->assign(text_of(part.sealed.bytes));
      task.add_source_keys()->assign(text_of(part.sealed.file_key.view()));
    }
  }
  return frame_with(out);
}

Buffer put_work(const Errands& errands, proto::Task& task) {
  task.set_errands(true);
  return frame_of(errands);
}

void check_cells(const Pack& pack) {
  std::size_t count = 0;
  std::uint32_t reached = 0;
  for (const Part& part : pack.parts) {
    require(!part.cells.empty() && (count += part.cells.size()) <= max_cells_in_task,
            "number of cells");
    for (const Cell& cell : part.cells) {
      require(cell.length != 0 && cell.length <= max_cell_size && cell.offset >> 63 == 0, "cell");
      require(pack.operation == Operation::seal ||
                  (cell.stored_length != 0 && cell.stored_length <= cell.length &&
                   cell.pack_end() <= pack.plaintext_size &&
                   cell.pack_offset >= std::exchange(reached, cell.pack_offset)),
              "place of a cell");
    }
  }
  require(count != 0 || (pack.is_read_whole && pack.operation == Operation::verify),
          "number of cells");
}

Pack pack_from(const proto::Task& task, ByteView frame) {
  require(proto::Operation_IsValid(task.pack()), "operation");
  proto::Pack in;
  require(parse_frame(frame, max_work_frame_size, in) &&
              in.plaintext_size() <= max_pack_size + max_cell_size && in.stored_size() >> 62 == 0 &&
              in.size_wanted() != 0 && in.size_wanted() <= max_pack_size + max_cell_size &&
              in.compression() >= least_compression && in.compression() <= max_compression,
          "pack");
  Pack pack{.operation = static_cast<Operation>(task.pack()),
            .file = in.file(),
            .header = copy_of(bytes_of(in.header())),
            .plaintext_size = in.plaintext_size(),
            .stored_size = in.stored_size(),
            .tree = in.tree(),
            .print_keys = Secret(bytes_of(task.print_keys())),
            .compression = in.compression(),
            .size_wanted = in.size_wanted(),
            .is_read_whole = in.is_read_whole(),
            .shows_view = in.shows_view()};
  require(pack.print_keys.size() == print_keys_size || pack.operation == Operation::open ||
              pack.operation == Operation::verify,
          "key for fingerprints");
  int sources = 0;
  for (const proto::Pack::Part& part : in.parts()) {
    Part& added = pack.parts.emplace_back(
        part.path(), records_in<Cell>(bytes_of(part.cells())),
        FileStamp{part.size(), part.modified_nanoseconds(), part.changed_nanoseconds()});
    added.inode = part.inode();
    added.is_unopened = part.is_unopened();

    added.whole =
        part.has_whole() ? std::make_shared<Metadata>(metadata_from(part.whole())) : nullptr;
    if (!part.header().empty()) {
      require(sources < task.source_keys_size(), "number of keys");
      added.sealed = {copy_of(bytes_of(part.header())),
                      Secret(bytes_of(task.source_keys(sources++)))};
    }
  }
  check_cells(pack);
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
    task.work = pack_from(in, data.bytes());
  } else if (in.work_case() == proto::Task::kErrands) {
    std::optional<Errands> errands = errands_from(data.bytes());
    require(errands.has_value(), "errand");
    task.work = std::move(errands).value_or(Errands());
  } else {
    task.work = spans_from(in.spans(), data);
  }
  require(task.size() <= max_task_size || demands_of(task).long_running, "size");
  return task;
}

}  // namespace counterchain
