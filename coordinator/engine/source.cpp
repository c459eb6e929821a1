#include "coordinator/engine/hooks.hpp"
#include "coordinator/io/stream_input.hpp"

namespace counterchain {
namespace {

class FunctionStream final : public StreamInput {
 public:
  FunctionStream(std::function<std::size_t(MutableBytes)> read, std::string name, Caller caller)
      : StreamInput(std::move(caller)), read_(std::move(read)), name_(std::move(name)) {}

  std::string name() const override { return name_; }

 private:
  std::optional<std::size_t> read_within(MutableBytes out, double /*seconds*/) override {
    const std::size_t count = read_(out);
    if (count > out.size()) {
      throw Error(Failure::usage, name_ + " gave more bytes than were asked for");
    }
    return count;
  }

  std::function<std::size_t(MutableBytes)> read_;
  std::string name_;
};

class FunctionInput final : public Input {
 public:
  FunctionInput(std::uint64_t size, ReadAt read, std::string name)
      : size_(size), read_(std::move(read)), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::optional<std::uint64_t> size() const override { return size_; }
  bool is_for_any_thread() const override { return false; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    const MutableBytes existing = part_that_exists(offset, out);
    if (!existing.empty()) {
      read_(offset, existing);
    }
    return existing.size();
  }

 private:
  std::uint64_t size_;
  ReadAt read_;
  std::string name_;
};

}  // namespace

Source Source::file(const std::filesystem::path& path) {
  Source source(
      [path](const Caller& caller) { return open_input(path == "-" ? "./-" : path, caller); });
  source.path_ = path;
  return source;
}

Source Source::memory(ByteView bytes) {
  return Source(
      [bytes](const Caller&) { return std::make_unique<MemoryInput>(bytes, "the input"); });
}

Source Source::descriptor(int descriptor, const std::string& name) {
  return Source(
      [=](const Caller& caller) { return input_of(File::duplicate(descriptor, name), caller); });
}

Source Source::stream(std::function<std::size_t(MutableBytes)> read, const std::string& name) {
  return Source([read = std::move(read), name](const Caller& caller) {
    return std::make_unique<FunctionStream>(read, name, caller);
  });
}

Source Source::seekable(std::uint64_t size, ReadAt read, const std::string& name) {
  return Source([size, read = std::move(read), name](const Caller&) {
    return std::make_unique<FunctionInput>(size, read, name);
  });
}

Source Source::command(const std::string& command) {
  return Source([command](const Caller& caller) { return command_input(command, caller); });
}

}  // namespace counterchain
