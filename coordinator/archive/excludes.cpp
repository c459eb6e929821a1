#include "coordinator/archive/excludes.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "common/base/text.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view any_depth = "**";

Phrase as_given(const std::string& pattern) { return {"{} '{}'", Setting{"exclude"}, pattern}; }

Names names_of(std::string_view path) {
  const std::vector<std::string_view> names = split(path, '/');
  return {names.begin(), names.end()};
}

bool fits_name(const std::string& pattern, const std::string& name) {
  // A name as it is spelt may have brackets.
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// After a mismatch, only the latest `**` need take another name.
bool fits_path(const Names& pattern, const Names& path) {
  std::size_t at = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  for (std::size_t name = 0; name < path.size();) {
    if (at < pattern.size() && pattern[at] == any_depth) {
      retry = {++at, name};
    } else if (at < pattern.size() && fits_name(pattern[at], path[name])) {
      ++at;
      ++name;
    } else if (retry) {
      at = retry->first;
      name = ++retry->second;
    } else {
      return false;
    }
  }
  return at == pattern.size();
}

// How many of a pattern's first names lead to the source: as a path to it, or as the end of its
// own.
std::size_t names_to(const fs::path& source, const Names& names, bool is_absolute) {
  const fs::path real = real_path_of(source);
  const Names own = names_of(normal_path(real.native()));
  fs::path way = is_absolute ? "/" : ".";
  Names start(is_absolute ? 0 : 1, std::string(any_depth));
  for (std::size_t count = 1; count < names.size(); ++count) {
    way /= start.emplace_back(names[count - 1]);
    if (std::error_code ignored; fs::canonical(way, ignored) == real ||
                                 (start.back() == own.back() && fits_path(start, own))) {
      return count;
    }
  }
  return 0;
}

// Unless a backslash comes before it.
std::string without_last_spaces(std::string text) {
  while (text.ends_with(' ') && !text.ends_with("\\ ")) {
    text.pop_back();
  }
  return text;
}

// Without any that only lead to the source.
Names names_within(const fs::path& source, Names names, bool is_absolute,
                   const std::string& given) {
  const std::size_t leading = names_to(source, names, is_absolute);
  Names within(names.begin() + static_cast<std::ptrdiff_t>(leading), names.end());
  const auto is_in_source = [&](const std::string& pattern) {
    return std::ranges::any_of(names_in(source), std::bind_front(fits_name, pattern));
  };
  if (leading == 0 || !is_in_source(names[0])) {
    return within;
  }
  if (!is_in_source(within[0])) {
    return names;
  }
  names[leading - 1].insert(0, "\\");
  throw Error(Failure::usage,
              {"{} could start at the source's own path, or inside it", as_given(given)},
              fmt::format("write '/{}' for the first, or '/{}' for the second",
                          fmt::join(within, "/"), fmt::join(names, "/")));
}

}  // namespace

void Excludes::add(const std::string& given, const fs::path& source) {
  const bool takes_back = given.starts_with('!');
  const std::string text = without_last_spaces(given.substr(takes_back ? 1 : 0));
  const std::string normal = normal_path(text);
  if (normal.empty()) {
    throw Error(Failure::usage, {"{} names nothing", as_given(given)});
  }
  const bool is_a_path = text.find('/') < text.find_last_not_of('/');
  Names names = is_a_path ? names_within(source, names_of(normal), text.starts_with('/'), given)
                          : Names{std::string(any_depth), normal};
  if (std::ranges::count(names, "..") != 0 || text.starts_with("~/")) {
    throw Error(Failure::usage, {"{} can match nothing", as_given(given)},
                "give a path within the source, or a full one without `~` and `..`");
  }
  // All that a directory holds, but not itself.
  if (names.back() == any_depth) {
    names.emplace_back("*");
  }
  patterns_.push_back({given, std::move(names), takes_back, text.ends_with('/')});
}

bool Excludes::match(const std::string& path, const std::function<bool()>& is_directory,
                     bool is_a_use) {
  const Names names = patterns_.empty() ? Names() : names_of(path);
  bool is_excluded = false;
  for (Pattern& pattern : patterns_) {
    if (fits_path(pattern.names, names) && (!pattern.only_directories || is_directory())) {
      pattern.used = pattern.used || is_a_use;
      is_excluded = !pattern.takes_back;
    }
  }
  return is_excluded;
}

void Excludes::warn_of_unused(const Caller& caller) const {
  for (const Pattern& pattern : patterns_) {
    if (pattern.names[0] != any_depth && !pattern.used) {
      caller.tell(Notice::warning,
                  {"{} matches nothing; its path starts inside the directory that is archived",
                   as_given(pattern.given)});
    }
  }
}

}  // namespace counterchain
