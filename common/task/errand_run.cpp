#include "common/task/errand_run.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <unistd.h>

#include <algorithm>
#include "common/base/listing.hpp"
#include "common/task/alteration.hpp"
#include "common/task/pack_run.hpp"
#include "common/task/view.hpp"

namespace counterchain {
namespace {

// What costs a call, and is the same for a whole file system. For any thread.
class DeviceFacts {
 public:
  bool has_lasting_inodes_on(dev_t device, const File& file) {
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = lasting_.try_emplace(device);
    return known->second = is_new ? has_lasting_inodes(file) : known->second;
  }

 private:
  std::mutex mutex_;
  std::map<dev_t, bool> lasting_;
};

std::string packed_names_in(const File& directory) {
  std::vector<std::string> names = names_in(directory);
  std::ranges::sort(names);
  // A directory that changes meanwhile may give one twice.
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::string packed;
  for (const std::string& name : names) {
    packed.append(name).push_back('\0');
  }
  return packed;
}

// One errand that only reads.
class Inquiry {
 public:
  Inquiry(const Errand& errand, Beneath& files, Sighting& found, DeviceFacts& devices)
      : errand_(errand), files_(files), found_(found), devices_(devices) {}

  void run() {
    if (errand_.kind == Errand::Kind::list) {
      found_.content = packed_names_in(files_.open(path_, O_RDONLY | O_DIRECTORY));
    } else if (errand_.kind == Errand::Kind::describe) {
      describe();
    } else if (const std::optional<struct stat> status = files_.status_of(path_)) {
      take_status(*status);
      if (errand_.kind == Errand::Kind::look) {
        S_ISDIR(status->st_mode) ? look_at_directory() : look_at_file();
      }
    }
  }

 private:
  void take_status(const struct stat& status) {
    found_.status = status;
    found_.note(Sighting::other_device, status.st_dev != files_.device());
  }

  void look_at_directory() {
    if (errand_.entering == Errand::Entering::none ||
        (errand_.entering == Errand::Entering::on_own_device &&
         found_.is(Sighting::other_device))) {
      return;
    }
    const File directory = files_.open(path_, O_RDONLY | O_DIRECTORY);
    found_.content = packed_names_in(directory);
    found_.attributes = attributes_of(directory);
    found_.note(Sighting::mount_point, is_mount_point(directory));
    found_.note(Sighting::lasting_inodes,
                devices_.has_lasting_inodes_on(found_.status.st_dev, directory));
  }

  void look_at_file() {
    if (found_.status.st_nlink > 1) {
      found_.handle = handle_of(files_.open(path_, O_PATH));
    }
    if (S_ISLNK(found_.status.st_mode)) {
      const Beneath::Place place = files_.place_of(path_);
      std::array<char, PATH_MAX> target;
      const ssize_t size =
          readlinkat(place.directory, place.name.c_str(), target.data(), target.size());
      if (size <= 0) {
        throw_system_error("cannot read the link " + files_.name_of(path_));
      }
      found_.content.assign(target.data(), size);
      found_.attributes = attributes_of(place.path_in_proc());
    }
  }

  void describe() {
    const File file = files_.open(path_, O_RDONLY);
    take_status(file.fresh_status());
    if (const struct stat& status = found_.status; S_ISREG(status.st_mode)) {
      found_.attributes = attributes_of(file);
      found_.note(Sighting::irregular,
                  has_bytes_beyond(file, status.st_size) || has_holes(file, status.st_size));
    }
  }

  const Errand& errand_;
  const std::string& path_ = errand_.path;
  Beneath& files_;
  Sighting& found_;
  DeviceFacts& devices_;
};

class ErrandRun {
 public:
  ErrandRun(std::span<const Errand> errands, const NodeRoot& root)
      : errands_(errands), root_(root) {}

  Result run(Beneath& tree, Crew::Cores cores) {
    result_.sightings.resize(errands_.size());
    std::vector<std::size_t> starts;
    for (std::size_t number = 0; number < errands_.size(); ++number) {
      if (number == 0 || !errands_[number].follows) {
        starts.push_back(number);
      }
    }
    starts.push_back(errands_.size());
    const auto step = [&](std::size_t row, Beneath& files) {
      return run_row(starts[row], starts[row + 1], files);
    };
    root_.crew->for_each(starts.size() - 1, tree, step, [&] { root_.advance(0); }, cores);
    durability_.finish(result_.faults);
    return std::move(result_);
  }

 private:
  std::uint64_t run_row(std::size_t first, std::size_t end, Beneath& files) {
    constexpr std::uint64_t calls_beyond_a_status = 6;
    std::optional<ErrandRow> row;
    std::uint64_t calls = 0;
    for (std::size_t number = first; number < end; ++number) {
      const Errand& errand = errands_[number];
      Sighting& found = result_.sightings[number];
      found.number = static_cast<std::uint32_t>(number);
      try {
        if (root_.is_worker && bytes_found_ > most_bytes_of_a_reply) {
          throw Error(Failure::workers, "the reply is full");
        }
        if (errand.changes()) {
          alter(errand, files, row ? *row : row.emplace(files), found, root_, durability_);
        } else {
          Inquiry(errand, files, found, devices_).run();
        }
      } catch (const Error& error) {
        found.problem = std::make_shared<Error>(error);
      }
      bytes_found_ += found.content.size();
      for (const auto& [name, value] : found.attributes.readable) {
        bytes_found_ += name.size() + value.size();
      }
      const bool is_status = errand.kind <= Errand::Kind::look && !S_ISDIR(found.status.st_mode);
      calls += is_status ? 1 : calls_beyond_a_status;
    }
    return calls;
  }

  std::span<const Errand> errands_;
  const NodeRoot& root_;
  static constexpr std::uint64_t most_bytes_of_a_reply = 32 * mebibyte;
  std::atomic<std::uint64_t> bytes_found_ = 0;
  DeviceFacts devices_;
  Durability durability_{root_, false};
  Result result_;
};

}  // namespace

std::vector<Sighting> run_errands(std::span<const Errand> errands, Beneath& tree,
                                  const NodeRoot& root, Crew::Cores cores) {
  return ErrandRun(errands, root).run(tree, cores).sightings;
}

Result run_errands(const Errands& errands) {
  const NodeRoot& root = *errands.root;
  if (std::ranges::any_of(errands.list, &Errand::changes)) {
    require_leave_to_create(root);
  }
  Beneath share = open_root(root.path, Failure::workers);
  std::optional<Beneath> tree;
  try {
    tree.emplace(share.open(errands.tree, O_PATH | O_DIRECTORY));
  } catch (const Error& error) {
    return {.faults = {{.cause = error.what(), .code = error.code()}}};
  }
  Bytes view = errands.shows_view ? view_of(*tree) : Bytes();
  Result result = ErrandRun(errands.list, root).run(*tree, Crew::Cores::own);
  result.view = std::move(view);
  return result;
}

}  // namespace counterchain
