// Runs a command that sees STORED at MOUNT_POINT, through a mount of its own on which each metadata
// call takes a while. It needs root, and tests/bench/metadata.sh gives the model.
// Usage: slow_mount STORED MOUNT_POINT MICROSECONDS IN_FLIGHT COUNTS COMMAND...
// IN_FLIGHT caps the calls that are served at once, unless it is 0. At the end, lines of
// `KIND NUMBER` are appended to the file COUNTS.

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>

#include "pass_through.hpp"

namespace slow_mount {
namespace {

using Clock = std::chrono::steady_clock;

// Empty for what is not delayed.
std::string_view kind_of(Request request) {
  static const std::map<std::uint32_t, std::string_view> kinds{
      {FUSE_ACCESS, "access"},     {FUSE_CREATE, "create"},     {FUSE_GETATTR, "getattr"},
      {FUSE_GETXATTR, "getxattr"}, {FUSE_LINK, "link"},         {FUSE_LISTXATTR, "listxattr"},
      {FUSE_LOOKUP, "lookup"},     {FUSE_MKDIR, "mkdir"},       {FUSE_OPEN, "open"},
      {FUSE_OPENDIR, "opendir"},   {FUSE_READDIR, "readdir"},   {FUSE_READLINK, "readlink"},
      {FUSE_RENAME, "rename"},     {FUSE_RENAME2, "rename"},    {FUSE_RMDIR, "rmdir"},
      {FUSE_SETATTR, "setattr"},   {FUSE_SETXATTR, "setxattr"}, {FUSE_STATFS, "statfs"},
      {FUSE_SYMLINK, "symlink"},   {FUSE_UNLINK, "unlink"},     {FUSE_REMOVEXATTR, "removexattr"}};
  const std::uint32_t opcode = request.header().opcode;
  if (opcode == FUSE_GETXATTR) {
    request.take<fuse_getxattr_in>();
    // The kernel asks for this before each write. An NFS client does not pass that on.
    if (std::string_view(request.take_name()) == "security.capability") {
      return {};
    }
  }
  const auto found = kinds.find(opcode);
  return found == kinds.end() ? "" : found->second;
}

// Holds calls back in a queue, so that any number can wait without a thread for each.
class DelayLine {
 public:
  DelayLine(Clock::duration delay, std::size_t in_flight) : delay_(delay), ends_(in_flight) {}

  void add(std::string_view kind, std::string_view request) {
    Clock::time_point due = Clock::now() + delay_;
    if (!ends_.empty()) {
      due = std::max(due, ends_.front() + delay_);
      ends_.pop_front();
      ends_.push_back(due);
    }
    waiting_.push_back({due, std::string(request)});
    ++counts_[kind];
    most_waiting_ = std::max(most_waiting_, waiting_.size());
  }

  // Returns how long it is until the next is due.
  std::chrono::nanoseconds answer_those_due(PassThrough& files) {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const Clock::duration left = waiting_.front().due - Clock::now();
      if (left.count() > 0) {
        return left;
      }
      files.answer(Request(waiting_.front().request));
    }
    return std::chrono::hours(1);
  }

  void report(const char* path) const {
    std::ofstream file(path, std::ios::app);
    for (const auto& [kind, count] : counts_) {
      file << kind << ' ' << count << '\n';
    }
    file << "at_once " << most_waiting_ << '\n';
  }

 private:
  struct Call {
    Clock::time_point due;
    std::string request;
  };

  Clock::duration delay_;
  // When each of the capped places is next free, soonest first.
  std::deque<Clock::time_point> ends_;
  std::deque<Call> waiting_;
  std::map<std::string_view, std::size_t> counts_;
  std::size_t most_waiting_ = 0;
};

// In a namespace, so that the mount goes with its processes.
void mount_privately(int device, const char* mount_point) {
  checked(unshare(CLONE_NEWNS), "cannot make a mount namespace");
  checked(mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr), "cannot keep mounts private");
  const std::string options = "rootmode=40000,user_id=0,group_id=0,fd=" + std::to_string(device);
  checked(mount("slow_mount", mount_point, "fuse", MS_NODEV | MS_NOSUID, options.c_str()),
          mount_point);
}

pid_t start(char** command) {
  const pid_t child = checked(fork(), "cannot fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    checked(execvp(command[0], command), command[0]);
  }
  return child;
}

void serve_until_exit(pid_t child, int device, PassThrough& files, DelayLine& line) {
  const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, child, 0)), "pidfd_open");
  std::array<pollfd, 2> events{{{device, POLLIN, 0}, {*process, POLLIN, 0}}};
  std::string buffer(largest_transfer + 4096, '\0');
  while (events[1].revents == 0) {
    const std::int64_t left = line.answer_those_due(files).count();
    const ssize_t size = read(device, buffer.data(), buffer.size());
    if (size < 0) {
      const timespec patience{left / std::nano::den, left % std::nano::den};
      ppoll(events.data(), events.size(), &patience, nullptr);
      continue;
    }
    const std::string_view request(buffer.data(), size);
    if (const std::string_view kind = kind_of(Request(request)); kind.empty()) {
      files.answer(Request(request));
    } else {
      line.add(kind, request);
    }
  }
}

int run(char** arguments) {
  DelayLine line(std::chrono::microseconds(std::stoul(arguments[3])), std::stoul(arguments[4]));
  const Descriptor device(open("/dev/fuse", O_RDWR | O_NONBLOCK | O_CLOEXEC), "/dev/fuse");
  PassThrough files(*device, arguments[1]);
  mount_privately(*device, arguments[2]);
  const pid_t child = start(arguments + 6);

  umask(0);
  // It stands for another machine, so the command's threads must not keep it from the CPU.
  setpriority(PRIO_PROCESS, 0, -20);
  rlimit open_files{};
  getrlimit(RLIMIT_NOFILE, &open_files);
  open_files.rlim_cur = open_files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &open_files);
  serve_until_exit(child, *device, files, line);

  line.report(arguments[5]);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace
}  // namespace slow_mount

int main(int count, char** arguments) {
  if (count < 7) {
    std::cerr << "usage: slow_mount STORED MOUNT_POINT MICROSECONDS IN_FLIGHT COUNTS COMMAND...\n";
    return 2;
  }
  try {
    return slow_mount::run(arguments);
  } catch (const std::exception& error) {
    std::cerr << "slow_mount: " << error.what() << '\n';
    return 1;
  }
}
