#pragma once

#include <optional>

#include "common/base/bulk_writer.hpp"
#include "common/task/task.hpp"

namespace counterchain {

// The files of the one job that a --local worker was started for.
class InheritedStorage final : public Storage {
 public:
  InheritedStorage(std::optional<int> input, std::optional<int> output);

  bool has_output() const { return output_.descriptor() >= 0; }
  void read(std::uint64_t offset, MutableBytes out) override;
  void write(std::uint64_t offset, ByteView bytes) override { writer_.write(bytes, offset); }

 private:
  File input_;
  File output_;
  BulkWriter writer_{output_};
};

}  // namespace counterchain
