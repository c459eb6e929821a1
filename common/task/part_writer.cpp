#include "common/task/part_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include "common/base/bulk_writer.hpp"
#include "common/base/clock.hpp"

namespace counterchain {

// The file of one part.
class PartWriter::Target {
 public:
  Target(const Part& part, PartWriter& writer, bool gathers)
      : part_(part), writer_(writer), gathers_(gathers) {}

  const Part& part() const { return part_; }
  bool gathers() const { return gathers_; }
  bool has_all() const { return size_ == size_wanted_; }
  std::uint64_t size() const { return size_; }
  Sighting& found() { return found_; }

  void give_up(const Error& error) {
    found_.problem = found_.problem ? found_.problem : std::make_shared<Error>(error);
    gathers_ = false;
  }

  void open(Beneath& tree) {
    if (part_.whole) {
      require_leave_to_create(*writer_.pack_.root);
      require_staged(part_.path);
    } else {
      require_temporary_name(part_.path);
    }
    try {
      // A late worker must not write over a whole file, which may have its name by then.
      file_ = part_.whole
                  ? tree.open(part_.path, O_WRONLY | O_CREAT | O_EXCL, first_mode_for(*part_.whole))
                  : writer_.files_.open_to_write(tree, part_.path, 0600);
    } catch (const Error& error) {
      if (!part_.whole && !writer_.pack_.root->is_worker) {
        throw;
      }
      give_up(error);
      return;
    }
    status_ = file_.status();
    needs_sync_ = writer_.durability_.admit(file_, status_.st_dev);
    if (size_wanted_ >= BulkWriter::step) {
      bulk_ = std::make_unique<BulkWriter>(file_);
    }
  }

  void take(std::uint64_t offset, ByteView bytes) {
    size_ += bytes.size();
    if (gathers_) {
      pieces_.emplace_back(offset, Buffer::copied(bytes));
    } else {
      write(offset, bytes);
    }
  }

  void close() {
    for (const auto& [offset, piece] : pieces_) {
      write(offset, piece.bytes());
    }
    if (found_.problem) {
      return;
    }
    if (part_.whole) {
      if (part_.cells.back().end() < part_.whole->size &&
          ftruncate(file_.descriptor(), static_cast<off_t>(part_.whole->size)) != 0) {
        throw_system_error("cannot write " + file_.name());
      }
      found_.shortfalls = restore_metadata(file_, status_, *part_.whole);
    }
    if (needs_sync_) {
      file_.sync();
    }
    file_.close();
  }

 private:
  void write(std::uint64_t offset, ByteView bytes) {
    if (!found_.problem) {
      bulk_ ? bulk_->write(bytes, offset) : file_.write(bytes, offset);
    }
  }

  const Part& part_;
  PartWriter& writer_;
  bool gathers_;
  std::uint64_t size_wanted_ = part_.size();
  std::uint64_t size_ = 0;
  std::vector<std::pair<std::uint64_t, Buffer>> pieces_;
  File file_;
  struct stat status_{};
  bool needs_sync_ = false;
  std::unique_ptr<BulkWriter> bulk_;
  Sighting found_;
};

PartWriter::PartWriter(const Pack& pack, PackFiles& files)
    : pack_(pack), files_(files), was_begun_(pack.parts.size()) {}
PartWriter::~PartWriter() = default;

void PartWriter::write(const Part& part, std::uint64_t offset, ByteView bytes) {
  const auto target = target_for(part);
  target->take(offset, bytes);
  if (target->has_all()) {
    end(target);
  }
}

std::list<PartWriter::Target>::iterator PartWriter::target_for(const Part& part) {
  const auto known =
      std::ranges::find_if(unfinished_, [&](const Target& each) { return &each.part() == &part; });
  if (known != unfinished_.end()) {
    return known;
  }
  if (constexpr std::size_t most_unfinished = 8; unfinished_.size() == most_unfinished) {
    end(unfinished_.begin());
  }
  const bool gathers = crew_.waits() && 2 * part.size() <= crew_.batch_bytes();
  const auto target = unfinished_.emplace(unfinished_.end(), part, *this, gathers);
  was_begun_[&part - pack_.parts.data()] = true;
  if (!gathers) {
    // Creating a file takes longer than most calls.
    constexpr std::uint64_t calls = 4;
    const double start = wall_seconds();
    target->open(files_.tree());
    crew_.note(wall_seconds() - start, calls);
  }
  return target;
}

void PartWriter::end(std::list<Target>::iterator target) {
  if (target->part().whole && !target->has_all()) {
    target->give_up({Failure::io, "not all of it has come"});
  }
  if (!target->gathers()) {
    target->close();
    take_sighting(*target);
    unfinished_.erase(target);
    return;
  }
  bytes_gathered_ += target->size();
  gathered_.splice(gathered_.end(), unfinished_, target);
  if (bytes_gathered_ >= crew_.batch_bytes() || gathered_.size() == Crew::batch_files) {
    write_gathered();
  }
}

void PartWriter::write_gathered() {
  const std::vector<std::reference_wrapper<Target>> targets(gathered_.begin(), gathered_.end());
  const auto write_one = [&](std::size_t number, Beneath& tree) {
    constexpr std::uint64_t calls = 8;
    Target& target = targets[number];
    target.open(tree);
    target.close();
    return calls + target.size() / Crew::bytes_of_a_call;
  };
  crew_.for_each(targets.size(), files_.tree(), write_one, [&] { pack_.root->advance(0); });
  std::ranges::for_each(gathered_, std::bind_front(&PartWriter::take_sighting, this));
  gathered_.clear();
  bytes_gathered_ = 0;
}

void PartWriter::take_sighting(Target& target) {
  if (Sighting& found = target.found(); found.problem || !found.shortfalls.empty()) {
    found.number = static_cast<std::uint32_t>(&target.part() - pack_.parts.data());
    sightings_.push_back(std::move(found));
  }
}

void PartWriter::finish(Result& result) {
  for (std::size_t number = 0; number < was_begun_.size(); ++number) {
    if (!was_begun_[number] && pack_.parts[number].whole) {
      end(unfinished_.emplace(unfinished_.end(), pack_.parts[number], *this, false));
    }
  }
  while (!unfinished_.empty()) {
    end(unfinished_.begin());
  }
  if (!gathered_.empty()) {
    write_gathered();
  }
  durability_.finish(result.faults, pack_.plaintext_size);
  result.sightings = std::move(sightings_);
}

}  // namespace counterchain
