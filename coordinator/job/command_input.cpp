#include <fmt/core.h>
#include <sys/wait.h>

#include "common/base/child.hpp"
#include "coordinator/job/stream_input.hpp"

namespace counterchain {
namespace {

// Any of its commands that fails, fails it. A /bin/sh without `pipefail`, such as Debian 12's,
// hands a pipeline to bash, whose `echo` is then like its own.
std::vector<std::string> shell_words_for(const std::string& command) {
  if (command.find('|') == std::string::npos) {
    return {"/bin/sh", "-ec", "--", command};
  }
  return {"/bin/sh", "-c",
          R"((set -o pipefail) 2>/dev/null && exec /bin/sh -o pipefail -ec -- "$1"
             exec bash --posix -O xpg_echo -o pipefail -ec -- "$1")",
          "sh", command};
}

class CommandInput final : public FileStream {
 public:
  CommandInput(std::string command, Pipe pipe, Caller caller)
      : FileStream(std::move(pipe.reading), std::move(caller)),
        command_(std::move(command)),
        its_output_(std::move(pipe.writing)) {}

 private:
  std::optional<std::size_t> read_within(MutableBytes out, double seconds) override {
    if (!child_) {
      start();
    }
    const std::optional<std::size_t> count = FileStream::read_within(out, seconds);
    if (count == 0U) {
      check_status();
    }
    return count;
  }

  // Not earlier, so that a mistake in a flag runs nothing, and a prompt of its own follows ours.
  void start() {
    child_ = start_child(shell_words_for(command_), {.output = its_output_.descriptor()});
    if (!child_) {
      throw_system_error("cannot run /bin/sh");
    }
    ending_ = end_child_later(caller().cleanups, *child_);
    its_output_ = {};
  }

  // The command is not shown, since it may hold a password.
  void check_status() {
    caller().wait_until([&] { return has_exited(*child_); });
    const int status = wait_for_child(*child_);
    ending_.cancel();
    if (status != 0) {
      throw Error(Failure::io,
                  WIFSIGNALED(status)
                      ? fmt::format("the command was ended by signal {}", WTERMSIG(status))
                      : fmt::format("the command exited with status {}", WEXITSTATUS(status)),
                  "its output may not be whole, so the result was not completed");
    }
  }

  std::string command_;
  File its_output_;
  std::optional<pid_t> child_;
  Cleanup ending_;
};

}  // namespace

std::unique_ptr<Input> command_input(const std::string& command, const Caller& caller) {
  return std::make_unique<CommandInput>(command, make_pipe("the command's output"), caller);
}

}  // namespace counterchain
