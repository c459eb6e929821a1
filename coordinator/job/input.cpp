#include "coordinator/job/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace counterchain {
namespace {

// Remembers a regular file's size and times, to tell if it changes while it is read.
class FileInput : public Input {
 public:
  explicit FileInput(File file)
      : file_(std::move(file)), regular_(S_ISREG(file_.status().st_mode)), stamp_(file_.stamp()) {}

  std::string name() const override { return file_.name(); }
  const File* file() const override { return &file_; }

  void check_unchanged() const override {
    if (regular_ && file_.stamp() != stamp_) {
      throw changed();
    }
  }

 protected:
  Error changed() const {
    return {Failure::io, name() + " changed while it was being read",
            "try again when nothing is writing to it, or use a snapshot"};
  }

 private:
  File file_;
  bool regular_;
  FileStamp stamp_;
};

class SeekableInput final : public FileInput {
 public:
  SeekableInput(File file, std::uint64_t start, std::uint64_t end)
      : FileInput(std::move(file)), start_(start), size_(end - start) {}

  std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    const MutableBytes expected = out.first(std::min(out.size(), size_ - std::min(offset, size_)));
    if (file()->read(expected, start_ + offset) != expected.size()) {
      throw changed();
    }
    return expected.size();
  }

 private:
  std::uint64_t start_;
  std::uint64_t size_;
};

class StreamInput final : public FileInput {
 public:
  using FileInput::FileInput;

  std::optional<std::uint64_t> size() const override { return std::nullopt; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    if (offset != position_) {
      throw Error(Failure::io, name() + " cannot seek");
    }
    const std::size_t kept = std::min(ahead_.size(), out.size());
    copy_bytes(ByteView(ahead_).first(kept), out);
    ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(kept));
    const std::size_t count = kept + pull(out.subspan(kept));
    position_ += count;
    return count;
  }

  bool has_byte_at(std::uint64_t offset) override {
    const std::size_t had = ahead_.size();
    if (offset >= position_ + had) {
      ahead_.resize(offset - position_ + 1);
      ahead_.resize(had + pull(MutableBytes(ahead_).subspan(had)));
    }
    return offset < position_ + ahead_.size();
  }

 private:
  // A terminal or a FIFO may give more after its end, which must stay the end.
  std::size_t pull(MutableBytes out) {
    const std::size_t count = ended_ ? 0 : file()->read(out);
    ended_ = ended_ || count < out.size();
    return count;
  }

  std::uint64_t position_ = 0;
  Bytes ahead_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Input> open_input(const std::string& path) {
  File file = path == "-" ? File::duplicate(STDIN_FILENO, "stdin") : File::open(path, O_RDONLY);
  const struct stat status = file.status();
  if (S_ISDIR(status.st_mode)) {
    throw Error(Failure::io, file.name() + " is a directory",
                "pack it first: tar -c DIR | counterchain encrypt ...");
  }
  // Files under /proc claim to be empty, and those under /sys to fill a page that takes no space.
  // Such files are read to their end.
  const bool true_size =
      status.st_size > 0 && (status.st_blocks > 0 || status.st_size != getpagesize());
  if ((S_ISREG(status.st_mode) && true_size) || S_ISBLK(status.st_mode)) {
    const off_t start = lseek(file.descriptor(), 0, SEEK_CUR);
    const off_t end = lseek(file.descriptor(), 0, SEEK_END);
    if (start >= 0 && end >= start) {
      return std::make_unique<SeekableInput>(std::move(file), start, end);
    }
  }
  widen_pipe(file);
  return std::make_unique<StreamInput>(std::move(file));
}

std::size_t MemoryInput::read(std::uint64_t offset, MutableBytes out) {
  const ByteView rest = bytes_.subspan(std::min(offset, bytes_.size()));
  const std::size_t count = std::min(rest.size(), out.size());
  copy_bytes(rest.first(count), out);
  return count;
}

}  // namespace counterchain
