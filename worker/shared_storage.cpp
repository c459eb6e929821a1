#include "worker/shared_storage.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>

#include "common/base/bulk_writer.hpp"
#include "common/base/file_system.hpp"
#include "common/base/hash.hpp"
#include "common/task/pack_run.hpp"

namespace counterchain {
namespace {

// Among this worker's threads. Two jobs seldom get the same mutex.
std::unique_lock<std::mutex> turn_to_write(const File& output) {
  static std::array<std::mutex, 64> turns;
  return admits_one_writer(output)
             ? std::unique_lock(turns[std::hash<std::string>()(output.name()) % turns.size()])
             : std::unique_lock<std::mutex>();
}

}  // namespace

File SharedStorage::open_confined(const std::string& path, int flags) const {
  return open_root(share_, Failure::workers).open_regular(path, flags);
}

Error SharedStorage::other_file() const {
  return {Failure::workers,
          fmt::format("it sees another file as {}", input_.name()),
          {},
          ErrorCode::different_file};
}

void SharedStorage::check_input() const {
  if (!same_on_another_mount(input_.stamp(),
                             {files_.input_size, files_.input_modified_nanoseconds})) {
    throw other_file();
  }
}

void SharedStorage::open_input() {
  input_ = open_confined(files_.input, O_RDONLY);
  check_input();
  std::array<std::uint8_t, SharedFiles::sample_size> sample{};
  const std::size_t sampled = input_.read(sample, 0);
  if (copy_of(sha256({ByteView(sample).first(sampled)})) != files_.input_sample) {
    throw other_file();
  }
}

void SharedStorage::read(std::uint64_t offset, MutableBytes out) {
  if (input_.descriptor() < 0) {
    open_input();
  }
  if (input_.read(out, offset) != out.size()) {
    throw other_file();
  }
}

void SharedStorage::write(std::uint64_t offset, ByteView bytes) {
  check_input();
  require_temporary_name(files_.output);
  File output = open_confined(files_.output, O_WRONLY);
  {
    const auto turn = turn_to_write(output);
    output.write(bytes, offset);
  }
  output.sync();
  if (BulkWriter::passes_a_step(bytes, offset)) {
    output.leave_cache();
  }
  output.close();
}

}  // namespace counterchain
