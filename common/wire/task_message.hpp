#pragma once

#include "common/task/task.hpp"

namespace counterchain {

namespace proto {
class Task;
}

// Fills the message, and returns the data frame.
Buffer put_task(const Task& task, proto::Task& out);
// Checks every field.
Task task_from(const proto::Task& in, const Buffer& data);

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
