#include "coordinator/archive/choice.hpp"

#include <fcntl.h>

#include <charconv>

#include "common/base/letters.hpp"

namespace counterchain {
namespace {

bool is_capability(const Attributes::value_type& attribute) {
  return attribute.first == "security.capability";
}

mode_t set_id_bits_of(const IndexEntry& entry) {
  return S_ISREG(entry.mode) ? entry.mode & (S_ISUID | S_ISGID) : 0;
}

}  // namespace

Courier::Numbers Choice::staged(
    const std::function<bool(const IndexEntry&, const Item&)>& test) const {
  Courier::Numbers numbers;
  for (std::uint32_t number = 0; number < items.size(); ++number) {
    if (const Item& item = items[number];
        item.role == Role::staged && !item.is_dropped && test((*this)[number], item)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

std::vector<Courier::Numbers> Choice::staged_directories() const {
  std::vector<Courier::Numbers> levels;
  for (const std::uint32_t number :
       staged([](const IndexEntry& entry, const Item& /*item*/) { return S_ISDIR(entry.mode); })) {
    const std::string_view within =
        std::string_view((*this)[number].path).substr((*this)[items[number].unit].path.size());
    const std::size_t depth = std::ranges::count(within, '/');
    levels.resize(std::max(levels.size(), depth + 1));
    levels[depth].push_back(number);
  }
  return levels;
}

Courier::Numbers Choice::children_of(std::string_view directory) const {
  const std::optional<std::size_t> own = index.number_of(directory);
  Courier::Numbers children;
  // An archive of lone files has no entry for its top.
  for (std::size_t at = own ? *own + 1 : 0, end = own ? index.end_of(*own) : items.size(); at < end;
       at = S_ISDIR(index.entries[at].mode) ? index.end_of(at) : at + 1) {
    children.push_back(static_cast<std::uint32_t>(at));
  }
  return children;
}

// With the snapshot's ID, no member can have such a name.
std::string Choice::name_for(std::uint32_t number, std::string_view suffix) const {
  return temporary_file_name((name_start_ + std::to_string(number)).append(suffix));
}

std::optional<std::uint32_t> Choice::number_in(std::string_view name) const {
  const std::size_t start = name.find(name_start_);
  std::uint32_t number = 0;
  const bool is_ours =
      start != std::string_view::npos &&
      std::from_chars(name.data() + start + name_start_.size(), name.data() + name.size(), number)
              .ec == std::errc();
  return is_ours && number < items.size() ? std::optional(number) : std::nullopt;
}

std::string Choice::staged_path(std::uint32_t number) const {
  const std::uint32_t unit = items[number].unit;
  const std::string& top = (*this)[unit].path;
  return joined_path(staging_in(split_last_name(top).first), name_for(unit, ""))
      .append((*this)[number].path, top.size());
}

std::string Choice::data_path(std::uint32_t number, Way way) const {
  const std::string path = staged_path(number);
  return way == Way::whole ? path
                           : joined_path(split_last_name(path).first,
                                         name_for(number, way == Way::again ? "-again" : "-parts"));
}

std::shared_ptr<const Metadata> Choice::metadata_of(std::uint32_t number) const {
  const IndexEntry& entry = (*this)[number];
  Metadata metadata{entry.mode, entry.owner,    entry.group,
                    entry.size, entry.modified, entry.more().attributes};
  if (!is_trusted_) {
    metadata.mode &= ~set_id_bits_of(entry);
    std::erase_if(metadata.attributes, is_capability);
  }
  return std::make_shared<Metadata>(std::move(metadata));
}

void Choice::note_what_trust_withholds() {
  if (is_trusted_) {
    return;
  }
  const Phrase cause("anyone with the public key could have made this snapshot; {}",
                     trust_advice());
  for (const std::uint32_t number :
       staged([](const IndexEntry& /*entry*/, const Item& /*item*/) { return true; })) {
    if (std::ranges::any_of((*this)[number].more().attributes, is_capability)) {
      add_shortfall(number, "capabilities", cause);
    }
    if (set_id_bits_of((*this)[number]) != 0) {
      add_shortfall(number, "set-id bits", cause);
    }
  }
}

void Choice::add_shortfall(std::uint32_t number, const std::string& what, const Phrase& cause) {
  const std::string& path = (*this)[number].path;
  failures_.add_shortfall("cannot restore the " + what + " of",
                          path.empty() ? "." : escaped_text(path), cause);
}

void Choice::take(std::uint32_t number, const Sighting& found) {
  for (const auto& [what, cause] : found.shortfalls) {
    add_shortfall(number, what, cause);
  }
  if (!found.problem) {
    return;
  }
  const std::string& path = (*this)[number].path;
  std::string cause = found.problem->what();
  if (items[number].role == Role::staged && !found.is(Sighting::stayed)) {
    // The user knows it by its own name.
    for (const std::string& hidden : {data_path(number, items[number].way), staged_path(number)}) {
      const std::string shown = escaped_text(hidden);
      if (const std::size_t at = cause.find(shown); at != std::string::npos) {
        cause.replace(at, shown.size(), escaped_text(path));
      }
    }
  }
  failures_.add(path, cause);
  drop(number);
}

void Choice::drop(std::uint32_t number) {
  for (std::size_t at = number, end = index.end_of(number); at < end; ++at) {
    items[at].is_dropped = true;
  }
}

void Choice::remove(const std::vector<std::string>& paths) {
  if (paths.empty()) {
    return;
  }
  staging_.require_held();
  std::map<std::string_view, std::set<std::string_view>> by_directory;
  for (const std::string& path : paths) {
    const auto [directory, name] = split_last_name(path);
    by_directory[directory].insert(name);
  }
  const std::vector rows(std::make_move_iterator(by_directory.begin()),
                         std::make_move_iterator(by_directory.end()));
  courier.for_each_here(
      numbers_below(rows.size()),
      [&](std::uint32_t row, Beneath& files, Sighting& /*found*/) {
        const auto& [directory, names] = rows[row];
        // Where case is ignored, a name may lead to another member.
        for (const std::string& name : names_in(files.open(directory, O_RDONLY | O_DIRECTORY))) {
          if (names.contains(name)) {
            remove_tree(files, joined_path(directory, name));
          }
        }
      },
      [](std::uint32_t /*row*/, const Sighting& found) { found.throw_any_problem(); });
}

}  // namespace counterchain
