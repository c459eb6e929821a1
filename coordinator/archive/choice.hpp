#pragma once

#include "coordinator/archive/courier.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/staging.hpp"

namespace counterchain {

// What one extraction does with each entry of an index, and where that waits meanwhile.
//
// A directory that is in the target already is *kept*. Each other entry directly in a kept one is a
// *unit*. It is put together, with all that it holds, in a hidden directory there, and then
// renamed. So no rename leaves a file system, and a new tree takes one for each of its top entries.
class Choice {
 public:
  enum class Role : std::uint8_t { none, kept, staged };
  // How a file gets its data.
  enum class Way : std::uint8_t {
    // One task creates and finishes it.
    whole,
    // Tasks write it under a temporary name, and the coordinator finishes it.
    in_parts,
    // Likewise, but the coordinator writes it too, under a name that no worker knows.
    again,
  };

  struct Item {
    Role role = Role::none;
    // Otherwise it is only on the way to a member.
    bool is_wanted = false;
    // Of a unit: something else has its name, and goes.
    bool is_taken = false;
    // It has failed or is damaged, or lies in one that has.
    bool is_dropped = false;
    // An earlier run has left it whole.
    bool is_ready = false;
    // Of a directory: another run has made it meanwhile, and its contents have gone into that.
    bool is_anothers = false;
    Way way = Way::in_parts;
    std::uint32_t unit = 0;
    // Its first hard link on the same file system, or else itself.
    std::uint32_t original = 0;
  };

  struct Kept {
    struct stat before{};
    // Equal for those on one mount and device.
    std::size_t volume = 0;
    bool has_units = false;
    // An earlier run may have made it read-only, so --force lets its owner in until the end.
    Cleanup locking{};
  };

  Choice(const Index& from, Staging& staging, bool is_trusted, Courier& by, FileFailures& failures)
      : index(from),
        courier(by),
        items(from.entries.size()),
        staging_(staging),
        is_trusted_(is_trusted),
        failures_(failures) {}

  const IndexEntry& operator[](std::uint32_t number) const { return index.entries[number]; }
  std::optional<std::uint32_t> number_of(std::string_view path) const {
    return std::optional<std::uint32_t>(index.number_of(path));
  }
  // Of hard links, only the first has.
  bool has_data(std::uint32_t number) const {
    return items[number].role == Role::staged && items[number].original == number &&
           !(*this)[number].cells.empty();
  }
  // Those that are staged and not dropped, in order.
  Courier::Numbers staged(const std::function<bool(const IndexEntry&, const Item&)>& test) const;
  // Likewise the directories, by their depth in their unit.
  std::vector<Courier::Numbers> staged_directories() const;
  // What lies directly in the directory with that path, whatever its role.
  Courier::Numbers children_of(std::string_view directory) const;

  // These are within the target, and for any thread.
  std::string staging_in(std::string_view kept_directory) const {
    return joined_path(kept_directory, staging_.name());
  }
  std::string staged_path(std::uint32_t number) const;
  // Where its data goes by that way.
  std::string data_path(std::uint32_t number, Way way) const;
  // Of a unit's or a part's temporary name.
  std::optional<std::uint32_t> number_in(std::string_view name) const;
  // Unless the archive is trusted, no program gets set-id bits or capabilities.
  std::shared_ptr<const Metadata> metadata_of(std::uint32_t number) const;

  // Tells of its shortfalls and its problem, for which it is dropped.
  void take(std::uint32_t number, const Sighting& found);
  Courier::Take taker() { return std::bind_front(&Choice::take, this); }
  void drop(std::uint32_t number);
  void add_shortfall(std::uint32_t number, const std::string& what, const Phrase& cause);
  void note_what_trust_withholds();
  FileFailures& failures() { return failures_; }

  // Removes those of the paths that are there as they are spelt, with all in them, or throws.
  void remove(const std::vector<std::string>& paths);

  const Index& index;
  Courier& courier;
  std::vector<Item> items;
  // By their paths. The target itself is one.
  std::map<std::string, Kept, std::less<>> kept;

 private:
  std::string name_for(std::uint32_t number, std::string_view suffix) const;

  Staging& staging_;
  std::string name_start_ = std::string(staged_label).append(index.id.text()).append("-");
  bool is_trusted_;
  FileFailures& failures_;
};

}  // namespace counterchain
