#include "coordinator/archive/tree.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/base/file_system.hpp"

namespace counterchain {

Tree::Tree(const fs::path& source, const Caller& caller, const ArchiveContext* context)
    : caller_(caller),
      real_(real_path_of(source)),
      lone_name_(fs::is_directory(real_) ? "" : source.filename()),
      directory_(lone_name_.empty() ? real_ : real_.parent_path()),
      courier_(directory_, lone_name_.empty() ? source : directory_, caller, context) {
  if (!lone_name_.empty() && !fs::is_regular_file(real_)) {
    throw Error(Failure::usage, source.string() + " is neither a directory nor a regular file",
                {"{} seals a device or a pipe", Subcommand{"encrypt"}});
  }
}

bool Tree::lacks(std::string_view path) {
  try {
    return !status_of(path);
  } catch (const Error& error) {
    return error.code() == ErrorCode::no_such_file;
  }
}

void Tree::complete(IndexEntry& entry, FoundAttributes found, Extras others) {
  if (found.problem != 0) {
    failures_.add_shortfall("cannot read the attributes of", name_of(entry.path),
                            std::generic_category().message(found.problem));
  }
  others.attributes = std::move(found.readable);
  entry.set_extras(std::move(others), shared_extras_);
}

std::string Tree::target_of(std::string_view path) {
  const Errand errand{Errand::Kind::look, std::string(path)};
  Sighting found = std::move(courier_.run_here({&errand, 1}).front());
  found.throw_any_problem();
  if (!S_ISLNK(found.status.st_mode)) {
    throw Error(Failure::io, name_of(path) + " is no longer a link");
  }
  return std::move(found.content);
}

bool Tree::have_same_content(std::string_view one, std::string_view other, mode_t mode) {
  return or_nothing([&] {
    return S_ISLNK(mode) ? target_of(one) == target_of(other)
                         : have_same_bytes(open(one, O_RDONLY), open(other, O_RDONLY), caller_);
  });
}

std::vector<Range> data_in(const File& file, std::uint64_t size) {
  constexpr std::uint64_t block = least_hole_size;
  // One call shows that most files have none.
  if (size >= block && std::cmp_greater_equal(lseek(file.descriptor(), 0, SEEK_HOLE), size)) {
    return {{0, size}};
  }
  std::vector<Range> ranges;
  for (std::uint64_t at = 0; at < size; at = ranges.back().end()) {
    const off_t start =
        size < block ? -1 : lseek(file.descriptor(), static_cast<off_t>(at), SEEK_DATA);
    if (size >= block && ((start < 0 && errno == ENXIO) || std::cmp_greater_equal(start, size))) {
      break;
    }
    const off_t end = start < 0 ? -1 : lseek(file.descriptor(), start, SEEK_HOLE);
    // Where holes cannot be found, the rest is data.
    const bool found = end > start && std::cmp_greater_equal(start, at);
    ranges.push_back(
        found ? Range{static_cast<std::uint64_t>(start), std::min<std::uint64_t>(end, size) - start}
              : Range{at, size - at});
  }
  return ranges;
}

}  // namespace counterchain
