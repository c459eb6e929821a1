#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coordinator/job/replacement.hpp"

namespace counterchain {

class Output {
 public:
  virtual ~Output() = default;

  // If so, any thread may write at any offset within the size. If not, writes come in order.
  virtual bool seekable() const = 0;
  virtual void write(std::uint64_t offset, ByteView bytes) = 0;
  virtual void resize(std::uint64_t /*size*/) {}
  // The job has succeeded, so make the result visible.
  virtual void commit() {}
  // Saves what that would replace, if anything, and returns its new name.
  virtual std::optional<std::filesystem::path> set_old_file_aside() { return std::nullopt; }

  // Writing to it destroys what it held at once.
  virtual bool is_device() const { return false; }
  virtual bool is_terminal() const { return false; }
  // By which workers can open it, if they can.
  virtual std::filesystem::path temporary_path() const { return {}; }
};

// A file that the output must not be, and what to call it.
struct ProtectedFile {
  struct stat status;
  std::string role;
};

// "-" is stdout. A regular file is replaced as a whole; a device or FIFO is written directly.
std::unique_ptr<Output> open_output(const std::string& path, const Replacement::Settings& settings,
                                    const std::vector<ProtectedFile>& protected_files = {});

// Reusing one for messages of one size costs no allocation.
class MemoryOutput final : public Output {
 public:
  bool seekable() const override { return true; }
  void write(std::uint64_t offset, ByteView bytes) override;
  void resize(std::uint64_t size) override { bytes_.resize(size); }

  const Bytes& bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace counterchain
