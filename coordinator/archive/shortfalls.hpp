#pragma once

#include <map>
#include <string>

#include "common/base/caller.hpp"

namespace counterchain {

// Metadata that a run went on without. It warns once of each kind, since all files may lack it.
class Shortfalls {
 public:
  // `what` is followed by the file's name.
  void note(const std::string& what, const std::string& name, const std::string& cause);
  void note(const std::string& what, const std::string& name, int error_number);
  void warn(const Caller& caller) const;

 private:
  struct Kind {
    std::string example;
    std::uint64_t count = 0;
  };
  std::map<std::string, Kind> kinds_;
};

}  // namespace counterchain
