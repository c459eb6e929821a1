#pragma once

#include <vector>

#include "common/base/caller.hpp"

namespace counterchain {

// Shell patterns. One with a slash before its end is for a whole path, and any other for a name.
class Excludes {
 public:
  explicit Excludes(const std::vector<std::string>& patterns);

  bool match(const std::string& path);
  // A path is easily written from the wrong directory.
  void warn_of_unused(const Caller& caller) const;

 private:
  struct Pattern {
    std::string given;
    std::string normal;
    bool is_for_paths;
    bool used = false;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace counterchain
