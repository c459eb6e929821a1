#pragma once

#include <map>

#include "common/base/caller.hpp"
#include "common/base/error.hpp"

namespace counterchain {

// The files that a run could not deal with, while it went on with the rest.
class FileFailures {
 public:
  explicit FileFailures(const Caller& caller) : caller_(caller) {}

  // Tells the user, once for each file.
  void add(const std::string& path, const Phrase& cause);
  // Pulses, and takes an Error of the step for that file's failure. Returns false after one.
  template <typename Step>
  bool attempt(const std::string& path, const Step& step) {
    caller_.pulse();
    try {
      step();
      return true;
    } catch (const Error& error) {
      add(path, error.cause_phrase());
      return false;
    }
  }
  bool has(const std::string& path) const { return causes_.contains(path); }
  const std::map<std::string, std::string>& causes() const { return causes_; }

 private:
  const Caller& caller_;
  std::map<std::string, std::string> causes_;
};

// Metadata that a run went on without. It warns once of each kind, since all files may lack it.
class Shortfalls {
 public:
  // `what` is followed by the file's name.
  void note(const std::string& what, const std::string& name, const Phrase& cause);
  void warn(const Caller& caller) const;

 private:
  struct Kind {
    Phrase example;
    std::uint64_t count = 0;
  };
  std::map<std::string, Kind> kinds_;
};

}  // namespace counterchain
