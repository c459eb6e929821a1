#include "coordinator/pool/local_workers.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "common/base/child.hpp"
#include "common/base/file.hpp"

namespace counterchain {
namespace {

// A base class, so that the workers start before the pool connects and end after it has closed.
struct Children {
  Children(const std::string& program, unsigned count, const InheritedFiles& files,
           Cleanups* cleanups) {
    require_room_for_workers(count);
    Pipe pipe = make_pipe("the workers' stdin");
    tether = std::move(pipe.writing);
    const File nothing = File::open("/dev/null", O_WRONLY);
    std::vector<std::string> words{program, "--insecure", "--threads",
                                   "1",     "--quiet",    "--until-stdin-closes"};
    ChildSettings settings{.input = pipe.reading.descriptor(), .output = nothing.descriptor()};
    std::vector<File> copies;
    for (const auto& [flag, file] :
         {std::pair("--input-fd", files.input), {"--output-fd", files.output}}) {
      if (file != nullptr) {
        // A copy has none of the three standard numbers.
        const int copy =
            copies.emplace_back(File::duplicate(file->descriptor(), file->name())).descriptor();
        settings.inherited.push_back(copy);
        words.insert(words.end(), {flag, std::to_string(copy)});
      }
    }
    words.insert(words.end(), {"--listen", ""});
    const SignalsHeld held;
    const std::string path = make_private_directory();
    directory = Cleanup::remove(cleanups, path);
    for (unsigned number = 1; number <= count; ++number) {
      const std::string socket = fmt::format("{}/{}", path, number);
      socket_files.push_back(Cleanup::remove(cleanups, socket));
      addresses.push_back({fmt::format("local-{}", number), "ipc://" + socket});
      words.back() = addresses.back().endpoint;
      const std::optional<pid_t> child = start_child(words, settings);
      if (!child) {
        throw_system_error("cannot run " + program, Failure::workers);
      }
      ids.push_back(*child);
      processes.push_back(end_child_later(cleanups, *child));
    }
  }

  // Closes when this process ends. PR_SET_PDEATHSIG would go off when the starting thread does.
  File tether;
  Cleanup directory;
  std::vector<Cleanup> socket_files;
  std::vector<Cleanup> processes;
  std::vector<pid_t> ids;
  std::vector<WorkerAddress> addresses;
};

class LocalPool final : private Children, public RemotePool {
 public:
  LocalPool(const std::string& program, unsigned count, double timeout_seconds,
            const Caller& caller, const InheritedFiles& files)
      : Children(program, count, files, caller.cleanups),
        RemotePool(addresses, {}, caller),
        inherits_input_(files.input != nullptr),
        inherits_output_(files.output != nullptr) {
    const double deadline = wall_seconds() + timeout_seconds;
    while (!std::ranges::all_of(nodes(), &Node::up)) {
      if (wall_seconds() > deadline || std::ranges::any_of(ids, has_exited)) {
        // A worker that ends says why itself.
        throw Error(Failure::workers, "a local worker did not start" + other_version());
      }
      caller.pulse();
      wait(pulse_seconds);
    }
    settle(timeout_seconds);
    // With the names gone nobody else can connect, and even SIGKILL leaves nothing behind.
    socket_files.clear();
    directory = {};
  }

  PoolTraits traits() const override {
    return {.placement = "local",
            .transport = "ipc",
            .inherits_input = inherits_input_,
            .inherits_output = inherits_output_,
            .node_speed = RemotePool::traits().node_speed};
  }

  // A worker that is late must not write once the output has its name.
  void end_job() noexcept override {
    if (inherits_input_) {
      processes.clear();
    }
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

  bool inherits_input_;
  bool inherits_output_;
};

}  // namespace

std::unique_ptr<RemotePool> start_local_workers(const std::string& program, unsigned count,
                                                double timeout_seconds, const Caller& caller,
                                                const InheritedFiles& files) {
  return std::make_unique<LocalPool>(program, count, timeout_seconds, caller, files);
}

}  // namespace counterchain
