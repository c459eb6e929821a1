#pragma once

#include <map>

#include "common/base/caller.hpp"
#include "common/base/error.hpp"

namespace counterchain {

// What the step gives. After an Error, which is told as a detail, that is empty or false.
template <typename Step>
auto or_nothing(const Step& step, const Caller& caller = {}) -> decltype(step()) {
  try {
    return step();
  } catch (const Error& error) {
    caller.tell(Notice::detail, error.cause_phrase());
    return {};
  }
}

// The files that a run could not deal with, and the metadata that it went on without.
class FileFailures {
 public:
  explicit FileFailures(const Caller& caller) : caller_(caller) {}

  // Tells the user, once for each file.
  void add(const std::string& path, const Phrase& cause) {
    if (causes_.emplace(path, cause.spelled(caller_.speller)).second) {
      caller_.tell(Notice::caution, cause);
    }
  }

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

  // Of metadata. `what` is followed by the file's name.
  void add_shortfall(const std::string& what, const std::string& name, const Phrase& cause) {
    if (auto& [count, example] = shortfalls_[what]; count++ == 0) {
      example = {"{} {}: {}", what, name, cause};
    }
  }

  // One for each kind, by which a later run can still warn of it.
  std::map<std::string, std::string> shortfall_examples() const {
    std::map<std::string, std::string> examples;
    for (const auto& [what, kind] : shortfalls_) {
      examples[what] = kind.second.spelled(caller_.speller);
    }
    return examples;
  }

  void add_shortfall_examples(const std::map<std::string, std::string>& examples) {
    for (const auto& [what, example] : examples) {
      shortfalls_.try_emplace(what, 1, example);
    }
  }

  // Once for each kind, since all files may lack it.
  void warn_of_shortfalls() const {
    for (const auto& [what, kind] : shortfalls_) {
      const auto& [count, example] = kind;
      const std::string more = " (and " + std::to_string(count - 1) + " more like it)";
      caller_.tell(Notice::caution, {"{}{}", example, count == 1 ? "" : more});
    }
  }

 private:
  const Caller& caller_;
  std::map<std::string, std::string> causes_;
  std::map<std::string, std::pair<std::uint64_t, Phrase>> shortfalls_;
};

}  // namespace counterchain
