#include "coordinator/report/gnuplot.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace counterchain::report {

Drawing run_gnuplot(const std::filesystem::path& script) {
  std::string program = "gnuplot";
  std::string without_user_settings = "--default-settings";
  std::string file = "./" + script.filename().string();
  const std::array<char*, 4> arguments{program.data(), without_user_settings.data(), file.data()};
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, script.parent_path().c_str());
  // It warns of harmless things, such as a range with one value in it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  const int problem =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) {
    return Drawing::no_gnuplot;
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0 ? Drawing::done : Drawing::failed;
}

}  // namespace counterchain::report
