#pragma once

#include <filesystem>

#include "common/base/caller.hpp"

namespace counterchain {

// Patterns with the rules of a .gitignore at the top of the source. One may also start with a path
// to the source itself.
class Excludes {
 public:
  Excludes(const std::vector<std::string>& patterns, const std::filesystem::path& source) {
    for (const std::string& given : patterns) {
      add(given, source);
    }
  }

  // The path is within the source. `is_directory` is asked only if it matters.
  bool match(const std::string& path, const std::function<bool()>& is_directory,
             bool is_a_use = true);
  // A path is easily written from the wrong directory.
  void warn_of_unused(const Caller& caller) const;

 private:
  struct Pattern {
    std::string given;
    // One for each name of a path, but `**` stands for any number.
    std::vector<std::string> names{};
    bool takes_back = false;
    bool only_directories = false;
    bool used = false;
  };
  void add(const std::string& given, const std::filesystem::path& source);

  std::vector<Pattern> patterns_;
};

}  // namespace counterchain
