#include "coordinator/archive/survey.hpp"

#include <fcntl.h>

#include "common/task/alteration.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {
namespace {

bool set_mode_at(Beneath files, std::string_view path, mode_t mode) noexcept {
  return or_nothing([&] {
    files.forget_way();
    const auto [directory, name] = files.place_of(path);
    return fchmodat(directory, name.c_str(), mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0;
  });
}

class Survey {
 public:
  Survey(Choice& choice, const SurveyRules& rules) : choice_(choice), rules_(rules) {}

  void run() {
    mark_members();
    keep("", files_.open("", O_PATH).fresh_status());
    while (!next_level_.empty()) {
      look_into(std::exchange(next_level_, {}));
    }
    give_up_twins();
    find_units_and_originals();
  }

 private:
  using Role = Choice::Role;

  void mark_members() {
    for (const Range& range : rules_.members) {
      std::fill_n(items_.begin() + static_cast<std::ptrdiff_t>(range.offset), range.length,
                  Choice::Item{.role = Role::staged, .is_wanted = true});
      for (std::string_view path =
               range.length == 0 ? "" : std::string_view(index_.entries[range.offset].path);
           !path.empty();) {
        const std::optional<std::size_t> above =
            index_.number_of(path = split_last_name(path).first);
        if (!above || std::exchange(items_[*above].role, Role::staged) != Role::none) {
          break;
        }
      }
    }
  }

  void keep(const std::string& path, const struct stat& status) {
    const auto above = choice_.kept.find(split_last_name(path).first);
    const bool is_on_the_same = above != choice_.kept.end() &&
                                above->second.before.st_dev == status.st_dev &&
                                !choice_.courier.is_mount_point(path);
    Choice::Kept& kept =
        choice_.kept[path] = {status, is_on_the_same ? above->second.volume : choice_.kept.size()};
    if (const std::optional<std::size_t> number = index_.number_of(path)) {
      items_[*number].role = Role::kept;
    }
    if (rules_.force && (status.st_mode & S_IRWXU) != S_IRWXU &&
        set_mode_at(files_, path, status.st_mode | S_IRWXU)) {
      kept.locking = Cleanup(nullptr, [&files = files_, path, mode = status.st_mode] {
        set_mode_at(files, path, mode);
      });
    }
    if (!rules_.is_empty) {
      next_level_.push_back(path);
    }
  }

  void look_into(const std::vector<std::string>& directories) {
    Courier::Numbers numbers;
    for (const std::string& directory : directories) {
      std::ranges::copy_if(choice_.children_of(directory), std::back_inserter(numbers),
                           [&](std::uint32_t number) { return items_[number].role != Role::none; });
    }
    std::ranges::sort(numbers);
    choice_.courier.for_each(
        numbers,
        [&](std::uint32_t number) { return Errand{Errand::Kind::status, choice_[number].path}; },
        std::bind_front(&Survey::take, this));
    if (in_the_way_) {
      throw already_exists(files_.name_of(choice_[*in_the_way_].path));
    }
  }

  void take(std::uint32_t number, const Sighting& found) {
    const IndexEntry& entry = choice_[number];
    const bool merges = S_ISDIR(found.status.st_mode) && S_ISDIR(entry.mode);
    if (found.problem) {
      leave_out(number, found.problem->cause_phrase());
    } else if (found.status.st_mode == 0) {
      return;
    } else if (!rules_.force && !merges) {
      in_the_way_ =
          rules_.names_were_given ? in_the_way_ : std::min(in_the_way_.value_or(number), number);
    } else if (const ProtectedFile* file = protected_at(entry.path, found.status)) {
      leave_out(number, {"{} is {}, and is left as it is", files_.name_of(entry.path), file->role});
    } else if (!merges) {
      items_[number].is_taken = true;
      there_.push_back(number);
    } else if (rules_.kept_before == nullptr || rules_.kept_before->contains(entry.path)) {
      keep(entry.path, found.status);
      there_.push_back(number);
    }
  }

  const ProtectedFile* protected_at(const std::string& path, const struct stat& status) {
    const auto found = std::ranges::find_if(rules_.protected_files, [&](const ProtectedFile& file) {
      return same_file(file.status, status) && file.may_be(files_.open(path, O_PATH));
    });
    return found == rules_.protected_files.end() ? nullptr : &*found;
  }

  void leave_out(std::uint32_t number, const Phrase& cause) {
    const std::string& path = choice_[number].path;
    choice_.failures().add(path, cause);
    for (std::size_t at = number, end = index_.end_of(number); at < end; ++at) {
      if (std::exchange(items_[at], {}).role == Role::kept) {
        choice_.kept.erase(index_.entries[at].path);
      }
    }
  }

  // Twins of which neither is there yet show when the second is made.
  void give_up_twins() {
    std::ranges::sort(there_);
    std::map<std::string_view, std::vector<std::string>> by_directory;
    for (const std::uint32_t number : there_) {
      const auto [directory, name] = split_last_name(choice_[number].path);
      by_directory[directory].emplace_back(name);
    }
    std::erase_if(by_directory, [](const auto& names) { return names.second.size() < 2; });
    std::vector<std::pair<std::string_view, std::vector<std::string>>> rows(
        std::make_move_iterator(by_directory.begin()), std::make_move_iterator(by_directory.end()));
    choice_.courier.for_each_here(
        numbers_below(rows.size()),
        [&](std::uint32_t row, Beneath& files, Sighting& /*found*/) {
          auto& [directory, names] = rows[row];
          names = twins_among(names, files.open(directory, O_RDONLY | O_DIRECTORY));
        },
        [&](std::uint32_t row, const Sighting& found) {
          found.throw_any_problem();
          for (const std::string& twin : rows[row].second) {
            const std::string path = joined_path(rows[row].first, twin);
            leave_out(choice_.number_of(path).value(),
                      twin_of_another(files_.name_of(path)).what());
          }
        });
  }

  void find_units_and_originals() {
    // By volume, since no link can lead from one to another.
    std::map<std::pair<std::size_t, std::uint32_t>, std::uint32_t> first_links;
    std::optional<std::uint32_t> unit;
    std::size_t volume = 0;
    for (std::uint32_t number = 0; number < items_.size(); ++number) {
      const IndexEntry& entry = choice_[number];
      if (items_[number].role != Role::staged) {
        continue;
      }
      if (!unit || !is_within(entry.path, choice_[*unit].path)) {
        unit = number;
        Choice::Kept& holder = choice_.kept.find(split_last_name(entry.path).first)->second;
        holder.has_units = true;
        volume = holder.volume;
      }
      items_[number].unit = *unit;
      items_[number].original =
          entry.link == 0 ? number
                          : first_links.try_emplace({volume, entry.link}, number).first->second;
    }
  }

  Choice& choice_;
  const SurveyRules& rules_;
  const Index& index_ = choice_.index;
  std::vector<Choice::Item>& items_ = choice_.items;
  Beneath& files_ = choice_.courier.files();
  std::vector<std::string> next_level_;
  // Those whose names are taken.
  Courier::Numbers there_;
  std::optional<std::uint32_t> in_the_way_;
};

}  // namespace

void survey(Choice& choice, const SurveyRules& rules) { Survey(choice, rules).run(); }

}  // namespace counterchain
