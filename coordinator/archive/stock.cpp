#include "coordinator/archive/stock.hpp"

#include <fcntl.h>

#include <algorithm>

namespace counterchain {
namespace {

class Stocktaking {
 public:
  Stocktaking(Choice& choice, std::vector<CellUse>& uses, const RestoreProgress& recorded)
      : choice_(choice), uses_(uses), recorded_(recorded) {}

  RestoreProgress run() {
    take_the_record();
    for (const auto& [path, kept] : choice_.kept) {
      if (kept.has_units) {
        next_level_.push_back({choice_.staging_in(path)});
      }
    }
    while (!next_level_.empty()) {
      list(std::exchange(next_level_, {}));
    }
    std::ranges::sort(files_);
    courier_.for_each(
        files_,
        [&](std::uint32_t number) {
          return Errand{Errand::Kind::status, choice_.staged_path(number)};
        },
        std::bind_front(&Stocktaking::judge, this));
    std::erase_if(in_parts_, [&](std::uint32_t number) {
      // With two versions, neither is known to be the one that the record means.
      const bool is_twice = std::ranges::binary_search(files_, number);
      if (is_twice) {
        choice_.items[number].is_ready = false;
        doomed_.push_back(choice_.staged_path(number));
        doomed_.push_back(choice_.data_path(number, Choice::Way::in_parts));
      }
      return is_twice;
    });
    // One that was being finished may have got its own mode.
    courier_.for_each_here(
        in_parts_,
        [&](std::uint32_t number, Beneath& files, Sighting& found) {
          const std::string path = choice_.data_path(number, Choice::Way::in_parts);
          found.status = files.status_of(path).value_or(found.status);
          if (const auto [directory, name] = files.place_of(path); S_ISREG(found.status.st_mode)) {
            fchmodat(directory, name.c_str(), 0600, 0);
          }
        },
        [&](std::uint32_t number, const Sighting& found) {
          has_its_parts_[number] =
              S_ISREG(found.status.st_mode) &&
              std::cmp_greater_equal(found.status.st_size, done_until_[number]);
          if (!has_its_parts_[number]) {
            doomed_.push_back(choice_.data_path(number, Choice::Way::in_parts));
          }
        });
    choice_.remove(doomed_);
    RestoreProgress progress{.shortfalls = recorded_.shortfalls};
    for (std::size_t at = 0; at < uses_.size(); ++at) {
      CellUse& use = uses_[at];
      use.is_done = use.is_done && (choice_.items[use.entry].is_ready || has_its_parts_[use.entry]);
      if (use.is_done) {
        progress.add(at, at + 1);
      }
    }
    return progress;
  }

 private:
  struct Directory {
    std::string path;
    // Unless it is a hidden one.
    std::optional<std::uint32_t> number{};
  };

  void take_the_record() {
    for (const auto& [start, end] : recorded_.done) {
      for (std::size_t at = start; at < std::min<std::size_t>(end, uses_.size()); ++at) {
        uses_[at].is_done = !recorded_.doubted.contains(uses_[at].entry);
      }
    }
    for (const CellUse& use : uses_) {
      lacks_a_cell_[use.entry] = lacks_a_cell_[use.entry] || !use.is_done;
      done_until_[use.entry] = std::max(done_until_[use.entry], use.is_done ? use.cell->end() : 0);
    }
  }

  void list(const std::vector<Directory>& directories) {
    courier_.for_each(
        numbers_below(directories.size()),
        [&](std::uint32_t at) { return Errand{Errand::Kind::list, directories[at].path}; },
        [&](std::uint32_t at, const Sighting& found) {
          // Without a hidden directory of their own, its units have been dropped.
          if (directories[at].number) {
            found.throw_any_problem();
          }
          for (std::string_view names = found.content; !names.empty();) {
            sort_out(directories[at], take_name(names));
          }
        });
  }

  void sort_out(const Directory& directory, std::string_view name) {
    if (!directory.number && !is_staged_name(name)) {
      return;
    }
    std::string path = joined_path(directory.path, name);
    std::optional<std::uint32_t> found = choice_.number_in(name);
    if (!found && directory.number) {
      found = choice_.number_of(joined_path(choice_[*directory.number].path, name));
    }
    const std::uint32_t number = found.value_or(0);
    const bool is_staged = found && choice_.items[number].role == Choice::Role::staged;
    const bool has_own_name = is_staged && path == choice_.staged_path(number);
    if (has_own_name && S_ISDIR(choice_[number].mode)) {
      choice_.items[number].is_ready = true;
      next_level_.push_back({std::move(path), number});
    } else if (has_own_name && !lacks_a_cell_[number] && choice_.items[number].original == number) {
      files_.push_back(number);
    } else if (is_staged && done_until_[number] != 0 &&
               path == choice_.data_path(number, Choice::Way::in_parts)) {
      in_parts_.push_back(number);
    } else {
      doomed_.push_back(std::move(path));
    }
  }

  // Scratch file systems are purged, so the record alone is not believed. It does not cover files
  // without data, whose mode is set last.
  void judge(std::uint32_t number, const Sighting& found) {
    const IndexEntry& entry = choice_[number];
    IndexEntry there;
    there.take_status(found.status);
    const bool is_finished =
        !entry.cells.empty() || (there.mode == entry.mode && entry.more().attributes.empty());
    if (!found.problem && is_finished && same_on_another_mount(there.stamp(), entry.stamp())) {
      choice_.items[number].is_ready = true;
    } else {
      doomed_.push_back(choice_.staged_path(number));
    }
  }

  Choice& choice_;
  std::vector<CellUse>& uses_;
  const RestoreProgress& recorded_;
  Courier& courier_ = choice_.courier;
  // By entry.
  std::vector<bool> lacks_a_cell_ = std::vector<bool>(choice_.items.size());
  std::vector<std::uint64_t> done_until_ = std::vector<std::uint64_t>(choice_.items.size());
  std::vector<bool> has_its_parts_ = lacks_a_cell_;
  std::vector<Directory> next_level_;
  Courier::Numbers files_;
  Courier::Numbers in_parts_;
  std::vector<std::string> doomed_;
};

}  // namespace

std::vector<CellUse> uses_of(const Choice& choice) {
  std::vector<CellUse> uses;
  for (std::uint32_t number = 0; number < choice.items.size(); ++number) {
    if (choice.has_data(number)) {
      for (const Cell& cell : choice[number].cells) {
        uses.push_back({&cell, number});
      }
    }
  }
  std::ranges::sort(uses, {}, [](const CellUse& use) {
    return std::tuple(use.cell->pack, use.cell->pack_offset, use.entry, use.cell->offset);
  });
  return uses;
}

bool are_all_as_they_were_left(Choice& choice, std::int64_t planned_nanoseconds) {
  const auto look_at = [](std::string path) {
    return Errand{
        .kind = Errand::Kind::look, .path = std::move(path), .entering = Errand::Entering::none};
  };
  const auto is_entry = [&](std::uint32_t number, const Sighting& found) {
    const IndexEntry& entry = choice[number];
    return (found.status.st_mode & S_IFMT) == (entry.mode & S_IFMT) &&
           found.content == entry.more().target &&
           (!S_ISREG(entry.mode) || same_on_another_mount(stamp_of(found.status), entry.stamp()));
  };
  bool are_all = true;
  Courier::Numbers unstaged;
  choice.courier.for_each(
      choice.staged([](const IndexEntry& /*entry*/, const Choice::Item& /*item*/) { return true; }),
      [&](std::uint32_t number) { return look_at(choice.staged_path(number)); },
      [&](std::uint32_t number, const Sighting& found) {
        if (found.status.st_mode == 0) {
          unstaged.push_back(number);
        } else {
          are_all = are_all && is_entry(number, found);
        }
      });
  std::ranges::sort(unstaged);
  choice.courier.for_each(
      unstaged, [&](std::uint32_t number) { return look_at(choice[number].path); },
      [&](std::uint32_t number, const Sighting& found) {
        // An older one is what was to be replaced.
        are_all = are_all && is_entry(number, found) &&
                  nanoseconds_of(found.status.st_ctim) >= planned_nanoseconds;
      });
  return are_all;
}

RestoreProgress take_stock(Choice& choice, std::vector<CellUse>& uses,
                           const RestoreProgress& recorded) {
  return Stocktaking(choice, uses, recorded).run();
}

}  // namespace counterchain
