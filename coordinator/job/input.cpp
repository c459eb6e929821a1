#include "coordinator/job/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "common/base/file_status.hpp"
#include "coordinator/job/stream_input.hpp"

namespace counterchain {
namespace {

class SeekableInput final : public Input {
 public:
  SeekableInput(File file, std::uint64_t start, std::uint64_t end)
      : start_(start), size_(end - start) {
    read_from(std::move(file));
  }

  std::string name() const override { return file()->name(); }
  std::optional<std::uint64_t> size() const override { return size_; }

  void move_to_end() override {
    lseek(file()->descriptor(), static_cast<off_t>(start_ + size_), SEEK_SET);
  }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    const MutableBytes expected = part_that_exists(offset, out);
    if (file()->read(expected, start_ + offset) != expected.size()) {
      throw changed();
    }
    return expected.size();
  }

 private:
  std::uint64_t start_;
  std::uint64_t size_;
};

}  // namespace

bool Input::starts_with(std::string_view prefix) {
  return text_of(take(0, prefix.size(), 0).bytes()) == prefix;
}

Buffer Input::take(std::uint64_t offset, std::size_t size, std::size_t spare_room) {
  const Buffer room(size + spare_room);
  return room.part(0, read(offset, room.bytes().first(size)) + spare_room);
}

void Input::check_unchanged() const {
  if (watched_) {
    watched_->check_unchanged();
  }
}

void Input::watch() {
  if (watched_) {
    watched_->watch();
  }
}

std::unique_ptr<Input> open_input(const std::string& path, const Caller& caller) {
  if (path == "-") {
    return input_of(File::duplicate(STDIN_FILENO, "stdin"), caller);
  }
  refresh_way_to(path);
  // Otherwise open() would wait for a FIFO's writer, where it cannot be cancelled.
  std::error_code ignored;
  const int patience = std::filesystem::is_fifo(path, ignored) ? O_NONBLOCK : 0;
  return input_of(File::open(path, O_RDONLY | patience), caller);
}

std::unique_ptr<Input> input_of(File file, const Caller& caller) {
  const struct stat status = file.fresh_status();
  if (S_ISDIR(status.st_mode)) {
    throw Error(Failure::io, file.name() + " is a directory",
                {"{} seals a directory; an archive opens with {}", Subcommand{"archive"},
                 Subcommand{"extract"}});
  }
  // Files under /proc claim to be empty, and those under /sys to fill a page that takes no space.
  // Such files are read to their end.
  const bool true_size = S_ISREG(status.st_mode) && status.st_size > 0 &&
                         (status.st_blocks > 0 || status.st_size != getpagesize()) &&
                         !has_bytes_beyond(file, status.st_size);
  if (true_size || S_ISBLK(status.st_mode)) {
    const off_t start = lseek(file.descriptor(), 0, SEEK_CUR);
    const off_t end =
        S_ISREG(status.st_mode) ? status.st_size : lseek(file.descriptor(), 0, SEEK_END);
    if (S_ISBLK(status.st_mode)) {
      // Others share that position, and a job that fails must not have moved it.
      lseek(file.descriptor(), start, SEEK_SET);
    }
    if (start >= 0 && end >= start) {
      return std::make_unique<SeekableInput>(std::move(file), start, end);
    }
  }
  return std::make_unique<FileStream>(std::move(file), caller);
}

std::size_t MemoryInput::read(std::uint64_t offset, MutableBytes out) {
  const std::size_t count = part_that_exists(offset, out).size();
  if (count != 0) {
    copy_bytes(bytes_.subspan(offset, count), out);
  }
  return count;
}

}  // namespace counterchain
