#include "coordinator/pool/local_workers.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "common/base/file.hpp"
#include "common/program/cleanup.hpp"

namespace counterchain {
namespace {

namespace fs = std::filesystem;

std::string worker_program() {
  const fs::path path = fs::read_symlink("/proc/self/exe").parent_path() / "counterchain-worker";
  if (access(path.c_str(), X_OK) != 0) {
    throw_system_error("cannot run " + path.string(), Failure::workers);
  }
  return path;
}

// Mode 0700, which is what keeps other users off the sockets.
std::string make_private_directory() {
  // A socket's whole path must fit in 107 bytes.
  constexpr std::size_t longest_base = 70;
  const char* wanted = std::getenv("TMPDIR");
  const bool usable = wanted != nullptr && wanted[0] == '/' && std::strlen(wanted) <= longest_base;
  const std::string base = usable ? wanted : "/tmp";
  std::string path = base + "/counterchain-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw_system_error("cannot create a directory in " + base);
  }
  return path;
}

pid_t start_worker(const std::string& program, const std::string& endpoint) {
  const std::array<const char*, 8> arguments{program.c_str(), "--listen",  endpoint.c_str(),
                                             "--insecure",    "--threads", "1",
                                             "--quiet",       nullptr};
  const File nothing = File::open("/dev/null", O_RDWR);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    throw_system_error("cannot start a worker", Failure::workers);
  }
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(nothing.descriptor(), STDIN_FILENO);
    dup2(nothing.descriptor(), STDOUT_FILENO);
    if (getppid() == parent) {
      execv(program.c_str(), const_cast<char* const*>(arguments.data()));
    }
    _exit(127);
  }
  return child;
}

bool has_exited(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

// A base class, so that the workers start before the pool connects and end after it has closed.
struct Children {
  explicit Children(unsigned count) {
    require_room_for_workers(count);
    const std::string program = worker_program();
    // A parent that ignores SIGCHLD would have us kill a number that may be another's by now.
    std::signal(SIGCHLD, SIG_DFL);
    const SignalsHeld held;
    const std::string path = make_private_directory();
    directory = Cleanup::remove(path);
    for (unsigned number = 1; number <= count; ++number) {
      const std::string socket = fmt::format("{}/{}", path, number);
      socket_files.push_back(Cleanup::remove(socket));
      addresses.push_back({fmt::format("local-{}", number), "ipc://" + socket});
      ids.push_back(start_worker(program, addresses.back().endpoint));
      processes.push_back(Cleanup::end_child(ids.back()));
    }
  }

  Cleanup directory;
  std::vector<Cleanup> socket_files;
  std::vector<Cleanup> processes;
  std::vector<pid_t> ids;
  std::vector<WorkerAddress> addresses;
};

class LocalPool final : private Children, public RemotePool {
 public:
  LocalPool(unsigned count, double timeout_seconds) : Children(count), RemotePool(addresses, {}) {
    const double deadline = wall_seconds() + timeout_seconds;
    while (!std::ranges::all_of(nodes(), &Node::up)) {
      if (wall_seconds() > deadline || std::ranges::any_of(ids, has_exited)) {
        // A worker that ends says why itself.
        throw Error(Failure::workers, "a local worker did not start" + other_version());
      }
      wait(0.05);
    }
    settle(timeout_seconds);
    // With the names gone nobody else can connect, and even SIGKILL leaves nothing behind.
    socket_files.clear();
    directory = {};
  }

  PoolTraits traits() const override {
    return {
        .placement = "local", .transport = "ipc", .node_speed = RemotePool::traits().node_speed};
  }

 private:
  std::string other_version() const {
    for (std::size_t node = 0; node < nodes().size(); ++node) {
      if (welcome(node).protocol != protocol_version) {
        return ": " + nodes()[node].problem;
      }
    }
    return {};
  }
};

}  // namespace

std::unique_ptr<RemotePool> start_local_workers(unsigned count, double timeout_seconds) {
  return std::make_unique<LocalPool>(count, timeout_seconds);
}

}  // namespace counterchain
