#include "coordinator/archive/placing.hpp"

#include <fcntl.h>

#include "common/base/file_system.hpp"
#include "common/base/naming.hpp"

namespace counterchain {
namespace {

std::string_view directory_of(const IndexEntry& entry) { return split_last_name(entry.path).first; }

bool holds_only_members(const File& directory, std::string_view path, const Index& index) {
  return std::ranges::all_of(names_in(directory), [&](const std::string& name) {
    return index.number_of(joined_path(path, name)) || is_temporary_file_name(name) ||
           name == "lost+found";
  });
}

// From any thread.
void finish_kept(Choice& choice, const std::string& path, Beneath& files, Sighting& found) {
  Choice::Kept& kept = choice.kept.find(path)->second;
  const std::optional<std::uint32_t> number = choice.number_of(path);
  const bool is_wanted = number && choice.items[*number].is_wanted;
  if (is_wanted) {
    const File directory = files.open(path, O_RDONLY | O_DIRECTORY);
    if (holds_only_members(directory, path, choice.index)) {
      found.shortfalls =
          restore_within_rights(directory, kept.before, *choice.metadata_of(*number));
      kept.locking.cancel();
    }
  }
  if ((is_wanted || kept.has_units) && !syncs_as_a_whole(files.open(path, O_PATH))) {
    sync_path(files.place_of(path), files.name_of(path));
  }
}

// It has its name, and stays whatever has failed.
void take_named(Choice& choice, const std::string& path, const Sighting& found) {
  if (const std::optional<std::uint32_t> number = choice.number_of(path)) {
    for (const auto& [what, cause] : found.shortfalls) {
      choice.add_shortfall(*number, what, cause);
    }
  }
  if (found.problem) {
    choice.failures().add(path, found.problem->cause_phrase());
  }
}

// As one that was there from the start.
void finish_anothers(Choice& choice, std::uint32_t number) {
  const std::string& path = choice[number].path;
  choice.failures().attempt(path, [&] {
    const File directory = choice.courier.files().open(path, O_RDONLY | O_DIRECTORY);
    if (choice.items[number].is_wanted && holds_only_members(directory, path, choice.index)) {
      take_named(choice, path,
                 {.shortfalls = restore_within_rights(directory, directory.fresh_status(),
                                                      *choice.metadata_of(number))});
    }
    directory.sync();
  });
}

}  // namespace

// Linux makes only one rename between directories at a time on a mount. A unit's contents therefore
// have their final names already, and the unit takes a single rename.
bool name_units(Choice& choice) {
  bool has_left_none = true;
  Courier::Numbers numbers = choice.staged([&](const IndexEntry& entry, const Choice::Item& item) {
    return &choice[item.unit] == &entry;
  });
  while (!numbers.empty()) {
    std::ranges::stable_sort(numbers, comes_before,
                             [&](std::uint32_t number) { return directory_of(choice[number]); });
    std::optional<std::string_view> last_directory;
    Courier::Numbers inner;
    choice.courier.for_each(
        numbers,
        [&](std::uint32_t number) {
          const IndexEntry& entry = choice[number];
          // One at a time in each directory, or else twins could replace each other.
          return Errand{
              .kind = Errand::Kind::name,
              .path = choice.staged_path(number),
              .other = entry.path,
              .metadata = std::make_shared<Metadata>(
                  Metadata{.mode = entry.mode, .size = entry.size, .modified = entry.modified}),
              .replaces = choice.items[number].is_taken,
              .follows = std::exchange(last_directory, directory_of(entry)) == directory_of(entry)};
        },
        [&](std::uint32_t number, const Sighting& found) {
          choice.take(number, found);
          has_left_none = has_left_none && !found.is(Sighting::stayed);
          choice.items[number].is_anothers = found.is(Sighting::met_directory);
          if (!found.problem &&
              (found.is(Sighting::met_directory) || found.is(Sighting::made_directory))) {
            std::ranges::copy_if(choice.children_of(choice[number].path), std::back_inserter(inner),
                                 [&](std::uint32_t child) {
                                   return choice.items[child].role == Choice::Role::staged &&
                                          !choice.items[child].is_dropped;
                                 });
          }
        });
    numbers = std::move(inner);
  }
  choice.courier.files().forget_way();
  return has_left_none;
}

void finish_new_directories(Choice& choice) {
  std::vector<Courier::Numbers> levels = choice.staged_directories();
  // The deepest first, since a mode may shut their owner out, or let others in.
  for (; !levels.empty(); levels.pop_back()) {
    std::erase_if(levels.back(), [&](std::uint32_t number) {
      if (choice.items[number].is_anothers) {
        finish_anothers(choice, number);
      }
      return choice.items[number].is_anothers;
    });
    choice.courier.for_each(
        levels.back(),
        [&](std::uint32_t number) {
          return Errand{Errand::Kind::finish, choice[number].path, {}, choice.metadata_of(number)};
        },
        [&](std::uint32_t number, const Sighting& found) {
          take_named(choice, choice[number].path, found);
        });
  }
}

void finish_kept_directories(Choice& choice) {
  std::vector<std::vector<const std::string*>> levels;
  for (auto kept = choice.kept.upper_bound(""); kept != choice.kept.end(); ++kept) {
    const std::size_t depth = std::ranges::count(kept->first, '/');
    levels.resize(std::max(levels.size(), depth + 1));
    levels[depth].push_back(&kept->first);
  }
  for (; !levels.empty(); levels.pop_back()) {
    const std::vector<const std::string*>& paths = levels.back();
    choice.courier.for_each_here(
        numbers_below(paths.size()),
        [&](std::uint32_t at, Beneath& files, Sighting& found) {
          finish_kept(choice, *paths[at], files, found);
        },
        [&](std::uint32_t at, const Sighting& found) {
          choice.kept.at(*paths[at]).locking = {};
          take_named(choice, *paths[at], found);
        });
  }
}

bool target_holds_only_members(Choice& choice) {
  return or_nothing([&] {
    return holds_only_members(choice.courier.files().open("", O_RDONLY | O_DIRECTORY), "",
                              choice.index);
  });
}

void finish_target(Choice& choice, bool is_new, const std::function<void()>& remove_hidden) {
  Beneath& files = choice.courier.files();
  const bool takes_all = is_new && choice.number_of("");
  const auto finish = [&] {
    Sighting found;
    try {
      if (takes_all) {
        const File target = files.open("", O_RDONLY | O_DIRECTORY);
        drop_inherited_acls(target);
        found.shortfalls = restore_metadata(target, target.fresh_status(), *choice.metadata_of(0));
        choice.kept.at("").locking.cancel();
      } else {
        finish_kept(choice, "", files, found);
      }
    } catch (const Error& error) {
      found.problem = std::make_shared<Error>(error);
    }
    return found;
  };
  // No run can go on once the hidden directory has gone, so only the time is left until then.
  if (takes_all && (choice[0].mode & S_IRWXU) == S_IRWXU) {
    take_named(choice, "", finish());
    remove_hidden();
    take_named(choice, "",
               {.shortfalls = restore_time(files.place_of(""), *choice.metadata_of(0))});
  } else {
    remove_hidden();
    take_named(choice, "", finish());
  }
  choice.kept.at("").locking = {};
}

void sync_each(Choice& choice) {
  Courier::Numbers numbers;
  for (std::uint32_t number = 0; number < choice.items.size(); ++number) {
    if (const Choice::Item& item = choice.items[number];
        item.role != Choice::Role::none && !item.is_dropped && !S_ISLNK(choice[number].mode)) {
      numbers.push_back(number);
    }
  }
  choice.courier.for_each_here(
      numbers,
      [&](std::uint32_t number, Beneath& files, Sighting& /*found*/) {
        sync_path(files.place_of(choice[number].path), files.name_of(choice[number].path));
      },
      [&](std::uint32_t number, const Sighting& found) {
        take_named(choice, choice[number].path, found);
      });
}

}  // namespace counterchain
