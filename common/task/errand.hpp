#pragma once

#include "common/base/metadata.hpp"
#include "common/format/pack/pack.hpp"

namespace counterchain {

// A few calls on one path, which whichever node is given it makes. Each may be made twice.
struct Errand {
  // The values travel on the wire.
  enum class Kind : std::uint8_t {
    status,
    // That, with a directory's names, a link's target, the attributes of both, and the handle of a
    // file that has several names.
    look,
    // A directory's names alone.
    list,
    // Opens a file for its status and its attributes.
    describe,

    // These change the tree, so a worker does them only for the user that it runs as.

    // A private directory, a symbolic link to `other`, or a file without data.
    make,
    // Another name of `other`.
    link,
    // Renames it to `other`.
    name,
    // Gives a new directory its metadata.
    finish,
  };

  // Which directories `look` lists.
  enum class Entering : std::uint8_t { all, on_own_device, none };

  Kind kind = Kind::status;
  std::string path{};
  std::string other{};
  std::shared_ptr<const Metadata> metadata{};
  Entering entering = Entering::all;
  // Of `name`: what is there goes.
  bool replaces = false;
  // It starts only when the one before it has ended.
  bool follows = false;

  bool changes() const { return kind >= Kind::make; }
  std::size_t weight() const {
    return sizeof(Errand) + path.size() + other.size() + (metadata ? metadata->weight() : 0);
  }
};

struct Errands {
  static constexpr std::size_t most = 4096;

  // The directory of their paths, under the root.
  std::string tree{};
  std::vector<Errand> list{};
  bool shows_view = false;
  const NodeRoot* root = nullptr;

  static std::uint64_t size() { return 0; }
};

// What a node has met at the path of an errand, or of a pack's part.
struct Sighting {
  // The values are bits, and travel on the wire.
  enum Fact : std::uint8_t {
    mount_point = 1,
    other_device = 2,
    lasting_inodes = 4,
    // It has holes, or more bytes than it claims.
    irregular = 8,
    // A directory could not be renamed, so what it holds must be: into one that was there, or that
    // has just been made.
    met_directory = 16,
    made_directory = 32,
    // The file that was to be replaced is gone. The new one may also have had to stay where it was.
    lost_the_old = 64,
    stayed = 128,
  };

  // Of its errand or part.
  std::uint32_t number = 0;
  std::uint8_t facts = 0;
  // Its mode is zero if nothing is there.
  struct stat status{};
  // A link's target, or a directory's names in order, each ended by a zero.
  std::string content{};
  std::string handle{};
  FoundAttributes attributes{};
  Shortfalls shortfalls{};
  // What it has got to before that is still there.
  std::shared_ptr<const Error> problem{};

  bool is(Fact fact) const { return (facts & fact) != 0; }
  void note(Fact fact, bool holds = true) { facts |= holds ? fact : 0; }
  void throw_any_problem() const {
    if (problem) {
      throw Error(*problem);
    }
  }
};

// Of a `content`. It leaves the rest.
inline std::string_view take_name(std::string_view& names) {
  const std::string_view name = names.substr(0, names.find('\0'));
  names.remove_prefix(std::min(names.size(), name.size() + 1));
  return name;
}

}  // namespace counterchain
