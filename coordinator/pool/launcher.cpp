#include "coordinator/pool/launcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <array>

#include "common/base/child.hpp"
#include "common/base/clock.hpp"
#include "common/base/host.hpp"

namespace counterchain {

Launcher::Launcher(const std::vector<Launch>& launches, const PublicKey& key, Cleanups* cleanups) {
  require_descriptors(2 * launches.size() + 4, fmt::format("starting {} workers", launches.size()));
  stop_ = make_pipe("the launcher's pipe");
  // The thread keeps this mask, so a write to a child that has ended raises no SIGPIPE.
  const SignalsHeld held;
  for (const Launch& launch : launches) {
    Child& child = children_.emplace_back(launch.host);
    workers_.push_back({.name = launch.name, .to_come = child.promise.get_future()});
    start(launch, child, cleanups);
  }
  thread_ =
      std::jthread(&Launcher::attend, this, public_key_to_text(KeyKind::node_public, key) + "\n");
}

Launcher::~Launcher() {
  // Closing it would not do, since a fork of this process may hold it open.
  stop_.writing.write(bytes_of("."));
  thread_.join();
  // Unless the job has failed, let ssh and srun see their workers out.
  constexpr double longest_wait = 2;
  const double deadline = wall_seconds() + (std::uncaught_exceptions() == 0 ? longest_wait : 0);
  for (Child& child : children_) {
    child.input = {};
  }
  for (const Child& child : children_) {
    Caller().wait_until(
        [&] { return !child.announced || has_exited(child.id) || wall_seconds() >= deadline; });
  }
}

void Launcher::start(const Launch& launch, Child& child, Cleanups* cleanups) {
  Pipe input = make_pipe("a worker's stdin");
  Pipe output = make_pipe("a worker's output");
  const std::optional<pid_t> id =
      start_child(launch.command, {.input = input.reading.descriptor(),
                                   .output = output.writing.descriptor(),
                                   .errors = output.writing.descriptor(),
                                   .own_session = true});
  if (!id) {
    throw_system_error("cannot run " + launch.command.front(), Failure::workers);
  }
  child.id = *id;
  child.killing = end_child_later(cleanups, *id);
  child.asking_to_end = {cleanups, [id = *id] {
                           if (!has_exited(id)) {
                             kill(-id, SIGTERM);
                           }
                         }};
  child.input = std::move(input.writing);
  child.output = std::move(output.reading);
  fcntl(child.input.descriptor(), F_SETFL, O_NONBLOCK);
  fcntl(child.output.descriptor(), F_SETFL, O_NONBLOCK);
}

void Launcher::attend(const std::string& key_line) {
  constexpr int beat_milliseconds = 500;
  for (double beat_at = 0;;) {
    const bool beats = wall_seconds() >= beat_at;
    beat_at = beats ? wall_seconds() + beat_milliseconds / 1e3 : beat_at;
    std::vector<pollfd> wanted{{stop_.reading.descriptor(), POLLIN, 0}};
    for (Child& child : children_) {
      if (beats && !child.ended) {
        [[maybe_unused]] const ssize_t written =
            write(child.input.descriptor(), key_line.data(), key_line.size());
      }
      wanted.push_back({child.ended ? -1 : child.output.descriptor(), POLLIN, 0});
    }
    poll(wanted.data(), wanted.size(), beat_milliseconds);
    if (wanted[0].revents != 0) {
      return;
    }
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (!children_[i].ended && (beats || wanted[i + 1].revents != 0)) {
        read_from(children_[i]);
      }
    }
  }
}

void Launcher::read_from(Child& child) {
  // ssh may leave a shared connection running, which holds the pipe open.
  const bool had_exited = has_exited(child.id);
  std::array<char, 4096> text{};
  const ssize_t count = read(child.output.descriptor(), text.data(), text.size());
  child.printed.add({text.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))});
  if (const std::optional<Announcement>& worker = child.printed.worker();
      worker && !child.announced.exchange(true)) {
    child.promise.set_value(*worker);
  }
  if (count == 0 || (count < 0 && had_exited)) {
    child.ended = true;
    if (!child.announced) {
      child.promise.set_exception(
          std::make_exception_ptr(Error(Failure::workers, child.printed.cause())));
    }
  }
}

bool Launcher::any_is_running() const {
  return std::ranges::any_of(children_, [](const Child& child) { return !child.ended; });
}

bool Launcher::a_worker_has_ended() const {
  return std::ranges::any_of(children_,
                             [](const Child& child) { return child.announced && child.ended; });
}

}  // namespace counterchain
