#pragma once

#include <stdexcept>
#include <utility>

#include "common/base/phrase.hpp"

namespace counterchain {

// The values are the programs' exit codes, and travel in workers' replies.
enum class Failure {
  damaged = 1,
  usage = 2,
  io = 3,
  workers = 4,
  wrong_key = 5,
};

// The causes that code acts on. They travel in workers' replies too.
enum class ErrorCode {
  other,
  permission_denied,
  no_such_file,
  unknown_name,
  // A worker finds another file under a shared one's name.
  different_file,
  // An emulated machine would take too long over a task.
  too_slow,
  no_space,
};

// Every expected failure: a cause for the `error:` line, and a next step for the `hint:` line.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, Phrase cause, Phrase hint = {}, ErrorCode code = ErrorCode::other)
      : std::runtime_error(cause.spelled()),
        failure_(failure),
        code_(code),
        hint_text_(hint.spelled()),
        cause_(std::move(cause)),
        hint_(std::move(hint)) {}

  Failure failure() const { return failure_; }
  ErrorCode code() const { return code_; }
  // This and what() spell settings as flags.
  const std::string& hint() const { return hint_text_; }
  const Phrase& cause_phrase() const { return cause_; }
  const Phrase& hint_phrase() const { return hint_; }

  // The same error, whose cause reads "PLACE: CAUSE".
  Error at(const Phrase& place) const {
    return {failure_, {"{}: {}", place, cause_}, hint_, code_};
  }

 private:
  Failure failure_;
  ErrorCode code_;
  std::string hint_text_;
  Phrase cause_;
  Phrase hint_;
};

}  // namespace counterchain
