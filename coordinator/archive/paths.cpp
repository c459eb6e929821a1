#include "coordinator/archive/paths.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/base/beneath.hpp"
#include "common/base/buffer.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

std::uint64_t size_of_file(const fs::path& file) {
  std::error_code problem;
  const std::uint64_t size = fs::file_size(file, problem);
  return problem ? 0 : size;
}

Bytes first_bytes_of(const fs::path& file, std::size_t size) {
  Bytes bytes(size);
  bytes.resize(File::open(file, O_RDONLY | O_NONBLOCK).read(bytes, 0));
  return bytes;
}

bool have_same_bytes(const File& one, const File& other, const Caller& caller) {
  const std::array pieces{Buffer(64 * kibibyte), Buffer(64 * kibibyte)};
  for (std::size_t size = 1; size != 0;) {
    caller.pulse();
    size = one.read(pieces[0].bytes());
    if (other.read(pieces[1].bytes()) != size ||
        text_of(pieces[0].bytes().first(size)) != text_of(pieces[1].bytes().first(size))) {
      return false;
    }
  }
  return true;
}

std::vector<std::string> names_in(const fs::path& directory) {
  if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
    return {};
  }
  return names_in(File::open(directory, O_RDONLY | O_DIRECTORY));
}

bool has_name_in(const fs::path& directory, const std::function<bool(std::string_view)>& fits) {
  if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
    return false;
  }
  const File listed = File::open(directory, O_RDONLY | O_DIRECTORY);
  const std::optional<bool> found = any_name_in<4 * kibibyte>(listed.descriptor(), fits);
  if (!found) {
    throw_system_error("cannot list " + directory.string());
  }
  return found.value_or(false);
}

File create_file(const fs::path& path) {
  return Beneath(path.parent_path().string())
      .open(path.filename().native(), O_WRONLY | O_CREAT | O_EXCL, 0666);
}

bool make_directory(const fs::path& path, mode_t mode) {
  const bool made = mkdir(path.c_str(), mode) == 0;
  if (!made && errno != EEXIST) {
    throw_system_error("cannot create " + path.string());
  }
  return made;
}

fs::path real_path_of(const fs::path& path) {
  refresh_way_to(path);
  std::error_code problem;
  fs::path real = fs::canonical(path, problem);
  if (problem) {
    errno = problem.value();
    throw_system_error("cannot open " + path.string());
  }
  return real;
}

bool lies_within(const fs::path& path, const fs::path& directory) {
  const auto resolved = [](const fs::path& each) {
    std::error_code ignored;
    return normal_path(fs::weakly_canonical(fs::absolute(each, ignored), ignored).native());
  };
  return is_there(directory) && is_within(resolved(path), resolved(directory));
}

void remove_file(const fs::path& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) {
    throw_system_error("cannot remove " + path.string());
  }
}

void remove_tree(Beneath& files, const std::string& top) {
  std::vector<std::string> paths{top};
  while (!paths.empty()) {
    const std::string path = paths.back();
    const auto [directory, name] = files.place_of(path);
    if (unlinkat(directory, name.c_str(), 0) == 0 || errno == ENOENT ||
        ((errno == EISDIR || errno == EPERM) &&
         unlinkat(directory, name.c_str(), AT_REMOVEDIR) == 0)) {
      paths.pop_back();
      continue;
    }
    const int cause = errno;
    const std::size_t before = paths.size();
    if (cause == ENOTEMPTY || cause == EEXIST) {
      for (const std::string& inner : names_in(files.open(path, O_RDONLY | O_DIRECTORY))) {
        paths.push_back(joined_path(path, inner));
      }
    }
    if (paths.size() == before) {
      errno = cause;
      throw_system_error("cannot remove " + files.name_of(path));
    }
  }
  files.forget_way();
}

// Each file system has its own rules, which may differ by directory, so the names are tried out.
std::vector<std::string> twins_among(const std::vector<std::string>& names, const File& directory) {
  std::vector<std::string> listed = names_in(directory);
  std::ranges::sort(listed);
  if (std::ranges::all_of(names, [&](const std::string& name) {
        return std::ranges::binary_search(listed, name);
      })) {
    return {};
  }
  const SignalsHeld held;
  const std::string trial = directory.path_in_proc() + "/" + temporary_file_name();
  make_directory(trial, 0700);
  const Cleanup removal(nullptr, [&] {
    std::error_code ignored;
    fs::remove_all(trial, ignored);
  });
  std::vector<std::string> twins;
  std::ranges::copy_if(names, std::back_inserter(twins), [&](const std::string& name) {
    return !make_directory(trial + "/" + name);
  });
  return twins;
}

}  // namespace counterchain
