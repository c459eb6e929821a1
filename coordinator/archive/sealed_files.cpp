#include "coordinator/archive/sealed_files.hpp"

#include <fcntl.h>

#include "common/base/fork_gate.hpp"
#include "common/format/pack/compression.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/io/replacement.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/plaintext.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {
namespace {

constexpr std::size_t small_segment_size = 64 * kibibyte;

// Not input_of(), which takes a file for a stream where its size looks like those under /sys.
class FileOfArchive final : public Input {
 public:
  explicit FileOfArchive(const fs::path& path) {
    read_from(File::open(path, O_RDONLY | O_NONBLOCK));
    const struct stat status = file()->status();
    if (!S_ISREG(status.st_mode)) {
      throw Error(Failure::damaged, path.string() + " is not a regular file");
    }
    size_ = status.st_size;
  }

  std::string name() const override { return file()->name(); }
  std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    out = part_that_exists(offset, out);
    if (file()->read(out, offset) != out.size()) {
      throw changed();
    }
    return out.size();
  }

 private:
  std::uint64_t size_ = 0;
};

// Looking up a variant of a cipher takes a lock.
Container container_between_forks(const KeyedHeader& header) {
  const ForkGate gate;
  return container_of(header);
}

KeyedHeader header_under(const Secret& key, Input& sealed) {
  auto [header, bytes] = read_header(sealed);
  std::erase_if(header.slots, [](const KeySlot& slot) { return slot.kind != key_slot; });
  try {
    return {std::move(bytes), unwrap_file_key(header.slots, {.keys = {UserKey(key)}})};
  } catch (const Error&) {
    throw Error(Failure::damaged, sealed.name() + " is another file than the archive has there");
  }
}

void authenticate_all(Input& sealed, const Container& container, const Caller& caller) {
  for (std::uint64_t index = 0; !open_stored_segment(sealed, container, index).last; ++index) {
    caller.pulse();
  }
}

// What zstd makes of another input.
class Expanded final : public Input {
 public:
  explicit Expanded(Input& frames) : frames_(frames) {}

  std::string name() const override { return frames_.name(); }
  std::optional<std::uint64_t> size() const override { return std::nullopt; }

  std::size_t read(std::uint64_t /*offset*/, MutableBytes out) override {
    std::size_t done = 0;
    while (done < out.size()) {
      if (rest_.empty()) {
        held_ = frames_.take(offset_, small_segment_size, 0);
        offset_ += held_.size();
        rest_ = held_.bytes();
      }
      const std::size_t count = expander_.expand_some(rest_, out.subspan(done), name());
      if (count == 0 && held_.size() == 0) {
        if (expander_.is_within_a_frame()) {
          throw Error(Failure::damaged, name() + " is malformed: it ends within a frame");
        }
        break;
      }
      done += count;
    }
    return done;
  }

 private:
  Input& frames_;
  Expander expander_;
  std::uint64_t offset_ = 0;
  Buffer held_;
  ByteView rest_;
};

// Asks the storage, not the cache.
void require_read_back(const fs::path& file, const std::function<bool()>& is_as_written,
                       const Caller& caller) {
  const auto read_back = [&] {
    File::open(file, O_RDONLY).leave_cache();
    return is_as_written();
  };
  if (!or_nothing(read_back, caller)) {
    throw Error(Failure::io, file.string() + " does not read back as it was written",
                "nothing has been deleted; check the storage, and run this again");
  }
}

void require_sealed_under(const KeyedHeader& header, const fs::path& file, const Caller& caller) {
  const auto is_as_written = [&] {
    const std::unique_ptr<Input> sealed = open_regular_file(file);
    authenticate_all(*sealed, container_of(header), caller);
    return read_header(*sealed).bytes == header.bytes;
  };
  require_read_back(file, is_as_written, caller);
}

void seal_into(Replacement& file, const KeyedHeader& header, const Content& content,
               const Caller& caller) {
  seal_content(header, content, [&](std::uint64_t offset, ByteView bytes) {
    caller.pulse();
    file.write(offset, bytes);
  });
}

}  // namespace

std::unique_ptr<Input> open_regular_file(const fs::path& path) {
  return std::make_unique<FileOfArchive>(path);
}

InnerFile::InnerFile(const fs::path& path, const Secret& key)
    : sealed(open_regular_file(path)),
      header(header_under(key, *sealed)),
      container(container_between_forks(header)) {}

void InnerFile::authenticate(const Caller& caller) const {
  authenticate_all(*sealed, container, caller);
}

IndexFile::IndexFile(const fs::path& own_path, const Secret& key, IndexKind kind,
                     const Caller& caller)
    : InnerFile(own_path, key),
      path(own_path),
      plaintext(plaintext_of(*sealed, container, {})),
      text(kind == IndexKind::format_one ? nullptr : std::make_unique<Expanded>(*plaintext)),
      reader(text ? *text : *plaintext, kind, caller) {}

Header small_header() { return {Scheme().names(), small_segment_size}; }

Content compressed(Content text) {
  return [text = std::move(text)](const WriteBytes& write) {
    Compressor compressor(1);
    text([&](ByteView bytes) { compressor.add(bytes, false, write); });
    compressor.add({}, true, write);
  };
}

void seal_content(const KeyedHeader& header, const Content& content,
                  const std::function<void(std::uint64_t, ByteView)>& write) {
  SealedWriter writer(container_of(header), write);
  content(std::bind_front(&SealedWriter::add, &writer));
  writer.finish();
}

void write_twice(const fs::path& path, const KeyedHeader& header, const Content& content,
                 const Author& author) {
  const fs::path first = twin_of(path);
  Replacement file(first, {}, author.caller);
  seal_into(file, header, content, author.caller);
  const bool is_new = !is_there(first);
  Cleanup removal;
  file.commit_after([&] {
    author.require_lease();
    // One that is of no use must not pass for the newest.
    removal = is_new ? Cleanup::remove(nullptr, first) : Cleanup();
  });
  require_sealed_under(header, first, author.caller);
  removal.cancel();
  mend_twin_of(first, author);
}

void write_over(const fs::path& path, const KeyedHeader& header, const Content& content,
                const Author& author) {
  Replacement file(path, {.force = true}, author.caller);
  seal_into(file, header, content, author.caller);
  file.commit_after(author.require_lease);
  require_sealed_under(header, path, author.caller);
}

void remove_both(const fs::path& path) {
  remove_file(twin_of(path));
  remove_file(path);
}

std::string problem_with_twin_of(const fs::path& sound) {
  const fs::path twin = twin_of(sound);
  if (or_nothing([&] {
        return have_same_bytes(File::open(sound, O_RDONLY),
                               File::open(twin, O_RDONLY | O_NONBLOCK));
      })) {
    return {};
  }
  return twin.string() + (is_there(twin) ? " is damaged or out of date" : " is missing");
}

void mend_twin_of(const fs::path& sound, const Author& author) {
  if (problem_with_twin_of(sound).empty()) {
    return;
  }
  const std::unique_ptr<Input> from = open_regular_file(sound);
  Replacement twin(twin_of(sound), {.force = true}, author.caller);
  for (std::uint64_t offset = 0; from->has_byte_at(offset); offset += mebibyte) {
    author.caller.pulse();
    twin.write(offset, from->take(offset, mebibyte, 0).bytes());
  }
  twin.commit_after(author.require_lease);
  require_read_back(
      twin_of(sound), [&] { return problem_with_twin_of(sound).empty(); }, author.caller);
}

}  // namespace counterchain
