#pragma once

#include <tuple>
#include "common/task/task.hpp"

namespace counterchain {

namespace proto {
class Task;
}

// Fills the message, and returns the data frame.
Buffer put_task(const Task& task, proto::Task& out);
// Checks every field.
Task task_from(const proto::Task& in, const Buffer& data);

// Of a pack's or of errands.
inline constexpr std::size_t max_work_frame_size = 16 * mebibyte;

Buffer frame_with(const auto& message) {
  Buffer frame(message.ByteSizeLong());
  std::ignore = message.SerializeWithCachedSizesToArray(frame.bytes().data());
  return frame;
}

// Parsing multiplies the size of a crafted message, so that is bounded first.
bool parse_frame(ByteView frame, std::size_t most_bytes, auto& message) {
  return frame.size() <= most_bytes &&
         message.ParseFromArray(frame.data(), static_cast<int>(frame.size()));
}

// For long lists of structs that have neither padding nor pointers. All hosts are little-endian.
template <typename Record>
ByteView bytes_of_records(const std::vector<Record>& records) {
  static_assert(std::has_unique_object_representations_v<Record>);
  return {reinterpret_cast<const std::uint8_t*>(records.data()), records.size() * sizeof(Record)};
}

template <typename Record>
std::vector<Record> records_in(ByteView bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  const std::size_t size = records.size() * sizeof(Record);
  copy_bytes(bytes.first(size), {reinterpret_cast<std::uint8_t*>(records.data()), size});
  return records;
}

}  // namespace counterchain
