#include "coordinator/archive/assembly.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <mutex>

#include "common/base/bulk_writer.hpp"
#include "common/base/naming.hpp"
#include "common/task/alteration.hpp"
#include "common/task/durability.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {
namespace {

void make_all(Choice& choice, const Courier::Numbers& numbers) {
  choice.courier.for_each(
      numbers,
      [&](std::uint32_t number) {
        return Errand{Errand::Kind::make, choice.staged_path(number), choice[number].more().target,
                      choice.metadata_of(number)};
      },
      choice.taker());
}

// The hidden directories, and the new ones in them.
void change_directories(Choice& choice,
                        const std::function<void(const File&, bool is_hidden)>& change) {
  std::vector<std::string> hidden;
  for (const auto& [path, kept] : choice.kept) {
    if (kept.has_units) {
      hidden.push_back(choice.staging_in(path));
    }
  }
  const Courier::Numbers inner = choice.staged(
      [](const IndexEntry& entry, const Choice::Item& /*item*/) { return S_ISDIR(entry.mode); });
  choice.courier.for_each_here(
      numbers_below(hidden.size() + inner.size()),
      [&](std::uint32_t at, Beneath& files, Sighting& /*found*/) {
        const bool is_hidden = at < hidden.size();
        change(files.open(is_hidden ? hidden[at] : choice.staged_path(inner[at - hidden.size()]),
                          O_RDONLY | O_DIRECTORY),
               is_hidden);
      },
      [](std::uint32_t /*at*/, const Sighting& /*found*/) {});
}

// For any thread.
class Completion {
 public:
  Completion(const Choice& choice, const std::set<std::string_view>& damaged)
      : choice_(choice), damaged_(damaged) {}

  void complete(std::uint32_t number, Beneath& files, Sighting& found) {
    const IndexEntry& entry = choice_[number];
    const std::string path = choice_.data_path(number, choice_.items[number].way);
    const bool is_damaged = damaged_.contains(entry.path);
    File file = files.open(path, O_WRONLY | (is_damaged ? O_CREAT : 0), 0600);
    const bool grows = is_damaged || entry.cells.back().end() < entry.size;
    if (grows && ftruncate(file.descriptor(), static_cast<off_t>(entry.size)) != 0) {
      throw_system_error("cannot create " + files.name_of(entry.path));
    }
    const struct stat status = file.fresh_status();
    if (std::cmp_not_equal(status.st_size, entry.size)) {
      throw Error(Failure::io, "cannot write " + files.name_of(entry.path) +
                                   ": the file system has not kept all of it");
    }
    found.shortfalls = restore_metadata(file, status, *choice_.metadata_of(number));
    if (durability_.admit(file, status.st_dev) || grows) {
      file.sync();
    }
    if (entry.size >= BulkWriter::step) {
      file.leave_cache();
    }
    file.close();
    const std::string own = choice_.staged_path(number);
    const Beneath::Place from = files.place_of(path);
    rename_within(from, {from.directory, std::string(split_last_name(own).second)},
                  files.name_of(entry.path), split_last_name(own).first);
  }

 private:
  void rename_within(const Beneath::Place& from, const Beneath::Place& to, const std::string& name,
                     std::string_view directory) {
    // Some file systems cannot refuse to replace, so nothing may come between the look and the
    // rename.
    const std::scoped_lock turn(
        turns_.at(std::hash<std::string_view>()(directory) % turns_.size()));
    if (rename_without_replacing(from, to)) {
      return;
    }
    if (errno == EEXIST && !is_listed(to)) {
      throw twin_of_another(name);
    }
    // A late worker has made it.
    if (errno != EEXIST ||
        renameat(from.directory, from.name.c_str(), to.directory, to.name.c_str()) != 0) {
      throw_system_error("cannot create " + name);
    }
  }

  const Choice& choice_;
  const std::set<std::string_view>& damaged_;
  Durability durability_{{}, false};
  std::array<std::mutex, 256> turns_;
};

}  // namespace

void make_directories(Choice& choice) {
  for (Courier::Numbers& level : choice.staged_directories()) {
    std::erase_if(level, [&](std::uint32_t number) {
      return choice.items[number].is_dropped || choice.items[number].is_ready;
    });
    make_all(choice, level);
  }
}

void admit_workers(Choice& choice, std::optional<gid_t> group) {
  change_directories(choice, [&](const File& directory, bool is_hidden) {
    is_hidden ? void(open_to_group(directory, group, 0710))
              : void(fchmod(directory.descriptor(), 0711));
  });
}

void shut_workers_out(Choice& choice) {
  change_directories(choice, [](const File& directory, bool /*is_hidden*/) {
    fchmod(directory.descriptor(), S_IRWXU);
  });
}

void complete_files(Choice& choice, const std::set<std::string_view>& damaged) {
  Courier::Numbers in_parts;
  Courier::Numbers without_data;
  Courier::Numbers links;
  for (const std::uint32_t number :
       choice.staged([](const IndexEntry& entry, const Choice::Item& item) {
         return !S_ISDIR(entry.mode) && !item.is_ready && item.way != Choice::Way::whole;
       })) {
    Courier::Numbers& own = choice.has_data(number) ? in_parts : without_data;
    (choice.items[number].original == number ? own : links).push_back(number);
  }
  Completion completion(choice, damaged);
  choice.courier.for_each_here(in_parts, std::bind_front(&Completion::complete, &completion),
                               choice.taker());
  make_all(choice, without_data);
  std::erase_if(links, [&](std::uint32_t number) {
    const std::uint32_t original = choice.items[number].original;
    if (choice.items[original].is_dropped) {
      const Beneath& files = choice.courier.files();
      choice.take(number,
                  {.problem = std::make_shared<Error>(
                       Failure::io, Phrase("{} is a hard link to {}, which was not restored",
                                           files.name_of(choice[number].path),
                                           files.name_of(choice[original].path)))});
    }
    return choice.items[original].is_dropped;
  });
  const auto nothing = std::make_shared<const Metadata>();
  choice.courier.for_each(
      links,
      [&](std::uint32_t number) {
        return Errand{Errand::Kind::link, choice.staged_path(number),
                      choice.staged_path(choice.items[number].original), nothing};
      },
      choice.taker());
}

}  // namespace counterchain
