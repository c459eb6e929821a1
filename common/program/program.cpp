#include "common/program/program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "common/base/file.hpp"
#include "common/base/host.hpp"
#include "common/base/version.hpp"
#include "common/program/log.hpp"
#include "common/program/signals.hpp"

namespace counterchain {
namespace {

// Otherwise a file that we open could become stderr, and have messages written into it. Each is
// opened the wrong way round, so that using it still fails.
void occupy_closed_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) {
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

void set_limits() {
  // A core dump would hold keys.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // Each peer takes several descriptors.
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

// Address space that is only reserved counts against `ulimit -v`.
void reserve_little() {
  // Otherwise each thread's stack is as large as `ulimit -s`.
  pthread_attr_t threads{};
  pthread_attr_init(&threads);
  pthread_attr_setstacksize(&threads, 2 * mebibyte);
  pthread_setattr_default_np(&threads);
  pthread_attr_destroy(&threads);
#ifdef M_ARENA_MAX
  // Each thread's arena reserves 64 MiB.
  if (rlimit memory{}; getrlimit(RLIMIT_AS, &memory) == 0 && memory.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX, 1);
  }
#endif
}

// Has malloc keep freed buffers for reuse. By default each one goes back to the kernel, and the
// page faults on the next cost more than encrypting it.
void reuse_freed_buffers() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 8 * mebibyte);
  mallopt(M_TRIM_THRESHOLD, 32 * mebibyte);
#endif
}

}  // namespace

int run_program(int argc, char** argv, int (*body)(const std::vector<std::string>&)) {
  occupy_closed_standard_streams();
  set_limits();
  reserve_little();
  reuse_freed_buffers();
  // If our parent ignored it, our children's statuses would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    return body({argv + std::min(argc, 1), argv + argc});
  } catch (const Error& error) {
    log::error(error.what(), error.hint());
    return static_cast<int>(error.failure());
  } catch (const std::bad_alloc&) {
    log::error("out of memory", limit_behind(ENOMEM));
    return static_cast<int>(Failure::usage);
  } catch (const std::system_error& error) {
    log::error(error.what(), limit_behind(error.code().value()));
    return static_cast<int>(Failure::io);
  } catch (const std::exception& error) {
    log::error(error.what());
    return static_cast<int>(Failure::io);
  }
}

OptionGroup general_options() {
  return {"General",
          {{"config", "FILE", "read `flag = value` lines; the command line wins"},
           {"quiet", "", "print no messages but errors, and warnings that data is at risk", 'q'},
           {"verbose", "", "say what is being done", 'v'},
           {"version", "", "print the version and the build"},
           {"usage", "", "print the examples and the everyday flags", 'h'},
           {"help", "", "print the examples and all the flags"}}};
}

void apply_verbosity(const Options& options) {
  const std::string_view chosen = options.one_of({"quiet", "verbose"});
  if (options.is_on(chosen)) {
    log::set_level(chosen == "quiet" ? Notice::caution : Notice::detail);
  }
}

void print(std::string_view text) {
  log::status({});
  File::duplicate(STDOUT_FILENO, "stdout").write(bytes_of(text));
}

void print_version(std::string_view program) {
  print(fmt::format("{} {} (build {})\n", program, version(), build_hash()));
}

Caller program_caller() { return {.on_notice = log::notice, .cleanups = program_cleanups()}; }

}  // namespace counterchain
