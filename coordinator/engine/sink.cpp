#include "coordinator/engine/hooks.hpp"

namespace counterchain {
namespace {

class AssignedOutput final : public MemoryOutput {
 public:
  explicit AssignedOutput(Bytes& target) : target_(target) {}

  void commit() override { target_ = std::move(bytes()); }

 private:
  Bytes& target_;
};

class FunctionOutput final : public Output {
 public:
  explicit FunctionOutput(std::function<void(ByteView)> write) : write_(std::move(write)) {}

  bool seekable() const override { return false; }
  void write(std::uint64_t /*offset*/, ByteView bytes) override { write_(bytes); }

 private:
  std::function<void(ByteView)> write_;
};

}  // namespace

Sink Sink::file(const std::filesystem::path& path, bool force) {
  return Sink([=](const SinkNeeds& needs) {
    FileSettings settings = needs.file;
    settings.force = force;
    return open_output(path == "-" ? "./-" : path, settings, needs.protected_files, needs.caller);
  });
}

Sink Sink::memory(Bytes& bytes) {
  return Sink([&bytes](const SinkNeeds&) { return std::make_unique<AssignedOutput>(bytes); });
}

Sink Sink::descriptor(int descriptor, const std::string& name) {
  return Sink([=](const SinkNeeds& needs) {
    return output_of(File::duplicate(descriptor, name), needs.protected_files, needs.caller);
  });
}

Sink Sink::stream(std::function<void(ByteView)> write) {
  return Sink([write = std::move(write)](const SinkNeeds&) {
    return std::make_unique<FunctionOutput>(write);
  });
}

}  // namespace counterchain
