// An input is a pack's settings, a list of cells and its plaintext. The pack is sealed, perhaps
// damaged, and read by both the pack task and CellReader.
//
//   1 byte      the mode
//   1           bits 0 to 3: the segment size; bit 4: the plaintext's last byte is a filler
//   2           the byte after the header that is damaged, counting from 1
//   1           the number of cells
//   8 for each  its file, the hole before it, and in two bytes each: its offset in the pack, its
//               stored length less one, and how much longer it is than that

#include <fcntl.h>

#include <algorithm>

#include "common/task/execute.hpp"
#include "coordinator/archive/cell_reader.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/sealed_file.hpp"

namespace counterchain::fuzz {
namespace {

constexpr std::size_t settings_size = 5;
constexpr std::size_t cell_record_size = 8;
// What a file holds before the pack is opened into it.
constexpr std::uint8_t untouched = 0xa5;

std::uint32_t number_at(ByteView bytes, std::size_t at) { return bytes[at] << 8 | bytes[at + 1]; }

class Trial {
 public:
  Trial(ByteView settings, ByteView cells, ByteView plaintext)
      : plaintext_(plaintext),
        scheme_({.mode = std::string(modes()[settings[0] % modes().size()].name)}),
        header_(create_header({scheme_.names(), min_segment_size + 48 * (settings[1] % 16UL)},
                              {.keys = {UserKey(run_key)}})),
        path_(sealed_file(header_, [&](const WriteBytes& write) { write(plaintext); })),
        size_(static_cast<std::uint32_t>(plaintext.size()) - (settings[1] >> 4) % 2) {
    damage(number_at(settings, 2));
    for (; !cells.empty(); cells = cells.subspan(cell_record_size)) {
      add_cell(cells);
    }
    std::ranges::sort(parts_, {}, [](const Part& part) { return part.cells[0].pack_offset; });
  }

  void run() {
    for (const IndexEntry& file : files_) {
      new_file(file.path).write(Bytes(file.size + 1, untouched));
    }
    faults_ = faults_of(Operation::open, false);
    const auto range_of = [](const Fault& fault) { return std::pair(fault.offset, fault.length); };
    require(
        std::ranges::equal(faults_of(Operation::verify, false), faults_, {}, range_of, range_of),
        "verifying finds what opening finds");
    require(faults_of(Operation::verify, true).empty() == (faults_.empty() && !is_damaged_),
            "verifying all of it finds any damage");
    for (const IndexEntry& file : files_) {
      check_file(file);
    }
    require(faults_.empty() || has_lost_a_cell_, "a fault costs a cell");
  }

 private:
  void damage(std::uint64_t place) {
    const File file = File::open(path_, O_RDWR);
    const std::uint64_t offset = header_.bytes.size() + place - 1;
    std::array<std::uint8_t, 1> byte{};
    is_damaged_ = place != 0 && file.read(byte, offset) == 1;
    if (is_damaged_) {
      byte[0] ^= 1;
      file.write(byte, offset);
    }
  }

  // It is one that an index may have.
  void add_cell(ByteView record) {
    IndexEntry& file = files_.at(record[0] % files_.size());
    Cell cell{.offset = file.size + record[1], .pack_offset = number_at(record, 2) % size_};
    cell.stored_length = 1 + number_at(record, 4) % (size_ - cell.pack_offset);
    cell.length = cell.stored_length + number_at(record, 6);
    file.cells.push_back(cell);
    file.size = cell.end();
    parts_.push_back({file.path, {cell}});
  }

  std::vector<Fault> faults_of(Operation operation, bool is_read_whole) const {
    const NodeRoot root{scratch_directory(), false, [](std::uint64_t /*bytes*/) {}};
    const Task task{.scheme = scheme_,
                    .key = header_.file_key,
                    .work = Pack{.operation = operation,
                                 .file = path_.filename(),
                                 .header = header_.bytes,
                                 .plaintext_size = size_,
                                 .stored_size = size_of_file(path_),
                                 .parts = parts_,
                                 .is_read_whole = is_read_whole,
                                 .root = &root}};
    const Result result = execute(task);
    require(fits(result, task), "a result fits its task");
    return result.faults;
  }

  void check_file(const IndexEntry& file) {
    Bytes written = first_bytes_of(scratch_directory() / file.path, file.size + 2);
    require(written.size() == file.size + 1, "nothing is written beyond a file");
    for (const Cell& cell : file.cells) {
      const MutableBytes own = MutableBytes(written).subspan(cell.offset, cell.length);
      check_cell(file, cell, own);
      std::ranges::fill(own, untouched);
    }
    require(written == Bytes(written.size(), untouched), "nothing is written outside a cell");
  }

  void check_cell(const IndexEntry& file, const Cell& cell, ByteView written) {
    const ByteView stored = plaintext_.subspan(cell.pack_offset, cell.stored_length);
    if (Bytes read(cell.length); attempt([&] { reader_.read(file, cell.offset, read); })) {
      require(text_of(read) == text_of(written), "the two readers agree");
      require(cell.is_compressed() || text_of(read) == text_of(stored),
              "a cell that is no frame is as it was sealed");
      return;
    }
    has_lost_a_cell_ = true;
    require(std::ranges::any_of(faults_,
                                [&](const Fault& fault) {
                                  return fault.offset < cell.pack_end() &&
                                         cell.pack_offset < fault.offset + fault.length;
                                }),
            "a cell that cannot be read has a fault");
    const auto is_authentic = [](std::uint8_t got, std::uint8_t sealed) {
      return got == sealed || got == untouched;
    };
    require(cell.is_compressed() ? copy_of(written) == Bytes(cell.length, untouched)
                                 : std::ranges::equal(written, stored, is_authentic),
            "nothing forged is written, and no part of a frame");
  }

  ByteView plaintext_;
  Scheme scheme_;
  KeyedHeader header_;
  fs::path path_;
  // Without any filler.
  std::uint32_t size_;
  bool is_damaged_ = false;
  std::array<IndexEntry, 2> files_{{{temporary_file_name("0")}, {temporary_file_name("1")}}};
  std::vector<Part> parts_;
  std::vector<Fault> faults_;
  bool has_lost_a_cell_ = false;
  CellReader reader_{
      [this](std::uint32_t /*pack*/) { return std::make_unique<InnerFile>(path_, run_key); }};
};

void test(ByteView bytes) {
  const std::size_t cells_size = bytes[settings_size - 1] % 16 * cell_record_size;
  const ByteView rest = bytes.subspan(settings_size);
  if (rest.size() >= cells_size + 2) {
    Trial(bytes.first(settings_size), rest.first(cells_size), rest.subspan(cells_size)).run();
  }
}

}  // namespace
}  // namespace counterchain::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= counterchain::fuzz::settings_size) {
    counterchain::fuzz::test({data, size});
  }
  return 0;
}
