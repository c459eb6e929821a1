#include "worker/server.hpp"

#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/clock.hpp"
#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/program/log.hpp"
#include "common/task/pace.hpp"
#include "common/wire/address.hpp"
#include "worker/shared_storage.hpp"

namespace counterchain {
namespace {

// Beyond this, tasks wait in the coordinators' own queues.
constexpr std::uint64_t bytes_held_per_thread = 16 * mebibyte;

// Small tasks count for more than their size, so that their number is bounded too.
std::uint64_t cost_of(const Demands& demands) {
  return demands.long_running ? 4 * mebibyte
                              : std::max<std::uint64_t>(demands.bytes, 256 * kibibyte);
}

bool uses_storage(const Demands& demands) { return demands.writes || demands.long_running; }

zmq::context_t context_for(const ServerSettings& settings) {
  // Its own, and those of one coordinator and of a task's two files.
  require_descriptors(settings.node_key ? 15 : 14, "a worker");
  require_threads(settings.threads + (settings.share.empty() ? 2 : 3),
                  fmt::format("--threads {}", settings.threads));
  return {};
}

// ZeroMQ would unlink whatever is there. That is right only for a socket that a worker left behind.
void refuse_taken_path(const std::string& endpoint) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string path = unix_socket_path(endpoint).value_or("");
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) {
    return;
  }
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const File caller(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), path);
  if (!S_ISSOCK(status.st_mode) ||
      connect(caller.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 ||
      errno != ECONNREFUSED) {
    throw Error(Failure::usage,
                fmt::format("cannot listen on {}: {}", endpoint,
                            S_ISSOCK(status.st_mode) ? "that socket is in use"
                                                     : "that file exists, and is not a socket"),
                "choose another path");
  }
}

}  // namespace

Server::Server(const ServerSettings& settings)
    : share_(settings.share),
      serves_others_(settings.serves_others),
      crew_(std::make_shared<Crew>(Crew::usual_size(), settings.threads)),
      welcome_(describe_this_node(settings.threads, !settings.share.empty())),
      context_(context_for(settings)),
      socket_(make_socket(context_, zmq::socket_type::router, settings.endpoint)),
      lobby_(context_, socket_, std::bind_front(&Server::forget, this)),
      wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event counter") {
  welcome_.machine.speed = settings.speed;
  if (settings.node_key) {
    settings.only_coordinator ? gatekeeper_.emplace(context_, *settings.only_coordinator)
                              : gatekeeper_.emplace(context_, settings.allow_list_path);
    serve_with_curve(socket_, *settings.node_key);
  }
  // Both count messages, for each peer. Replies are dropped only if a peer has stopped reading
  // and is several windows behind.
  socket_.set(zmq::sockopt::rcvhwm, 4);
  socket_.set(zmq::sockopt::sndhwm, static_cast<int>(8 * settings.threads + 24));
  refuse_taken_path(settings.endpoint);
  try {
    socket_.bind(settings.endpoint);
  } catch (const zmq::error_t& error) {
    throw Error(Failure::usage,
                fmt::format("cannot listen on {}: {}", settings.endpoint, error.what()));
  }
  try {
    for (unsigned i = 0; i < settings.threads; ++i) {
      threads_.emplace_back([this](const std::stop_token& stop) { compute(waiting_, stop); });
    }
    if (!share_.empty()) {
      threads_.emplace_back([this](const std::stop_token& stop) { compute(reserve_, stop); });
    }
  } catch (...) {
    close_queues();
    throw;
  }
}

std::string Server::endpoint() const { return socket_.get(zmq::sockopt::last_endpoint); }

void Server::reload_allow_list() {
  if (gatekeeper_) {
    gatekeeper_->reload();
  }
}

bool Server::serve_until(int descriptor, Tether* tether) {
  std::vector<zmq::pollitem_t> items{{nullptr, descriptor, ZMQ_POLLIN, 0},
                                     {nullptr, wake_.descriptor(), ZMQ_POLLIN, 0},
                                     {socket_.handle(), 0, 0, 0},
                                     lobby_.poll_item(),
                                     {nullptr, tether ? STDIN_FILENO : -1, ZMQ_POLLIN, 0}};
  if (gatekeeper_) {
    items.push_back({gatekeeper_->socket().handle(), 0, ZMQ_POLLIN, 0});
  }
  do {
    items[2].events = bytes_held_ < bytes_held_per_thread * welcome_.threads ? ZMQ_POLLIN : 0;
    const double longest = tether ? tether->poll_seconds() : -1;
    poll_sockets(items, storage_waits_.any() ? StorageWaits::word_seconds : longest);
    if (items[1].revents != 0) {
      send_finished();
    }
    storage_waits_.tell_those_due(std::bind_front(&Server::send, this));
    if (items[2].revents != 0) {
      accept();
    }
    if (items[3].revents != 0) {
      lobby_.update();
    }
    if (tether != nullptr && !tether->holds(items[4].revents != 0)) {
      return false;
    }
    if (gatekeeper_ && items[5].revents != 0) {
      gatekeeper_->answer();
    }
  } while (items[0].revents == 0);
  return true;
}

void Server::accept() {
  const std::optional<Received> received = receive_frames(socket_);
  if (!received) {
    return;
  }
  if (gatekeeper_ && !gatekeeper_->admits(received->user)) {
    send(received->route,
         {{}, Error(Failure::workers, "it no longer allows this coordinator's key")});
    return;
  }
  // ZeroMQ still delivers what was queued by a coordinator that has gone.
  if (!lobby_.admit(received->descriptor)) {
    return;
  }
  if (!received->frames) {
    send(received->route, {{}, Error(Failure::workers, "the request has no data frame")});
    return;
  }
  auto request = decode_request(*received->frames);
  if (auto* task = std::get_if<TaskRequest>(&request)) {
    jobs_.count(received->descriptor, *task, [&] {
      return fmt::format(
          "{} at {}", gatekeeper_ ? gatekeeper_->describe(received->user) : "someone without a key",
          received->address);
    });
    std::shared_ptr<ChainEnds> ends = ends_for(*received, task->ticket);
    enqueue({received->route, std::move(*task), wall_seconds(), std::move(ends)});
  } else if (const auto* refusal = std::get_if<Reply>(&request)) {
    send(received->route, *refusal);
  } else if (std::holds_alternative<JobEnd>(request)) {
    latest_jobs_.erase(received->route);
  } else {
    log::detail("a coordinator has connected");
    welcome_.clock_seconds = wall_seconds();
    send_frames(socket_, encode(welcome_), received->route);
  }
}

std::shared_ptr<ChainEnds> Server::ends_for(const Received& received, const Ticket& ticket) {
  LatestJob& job = latest_jobs_[received.route];
  if (!job.ends || job.id != ticket.job) {
    job = {received.descriptor, ticket.job, std::make_shared<ChainEnds>()};
  }
  return job.ends;
}

void Server::forget(int connection) {
  jobs_.end(connection);
  std::erase_if(latest_jobs_,
                [&](const auto& each) { return each.second.connection == connection; });
}

std::optional<Server::Line> Server::line_of(const Accepted& accepted) {
  const Task& task = accepted.request.task;
  if (task.pacing.one_at_a_time) {
    return Line{accepted.route, std::nullopt};
  }
  const std::optional<ChainPlace> place = demands_of(task).place;
  return place ? std::optional(Line{accepted.route, place->chain}) : std::nullopt;
}

void Server::enqueue(Accepted accepted) {
  const Demands demands = demands_of(accepted.request.task);
  bytes_held_ += cost_of(demands);
  if (uses_storage(demands)) {
    storage_waits_.begin(accepted.route, accepted.request.ticket);
  }
  if (const std::optional<Line> line = line_of(accepted)) {
    const auto [behind, first] = in_turn_.try_emplace(*line);
    if (!first) {
      behind->second.push_back(std::move(accepted));
      return;
    }
  }
  // A coordinator sends one long task in reserve. While the others wait for the storage, so can
  // that.
  const bool is_paced =
      welcome_.machine.speed < 1 || accepted.request.task.pacing.least_seconds > 0;
  const bool is_reserve =
      demands.long_running && crew_->waits() && !is_paced && !reserve_is_busy_.exchange(true);
  (is_reserve ? reserve_ : waiting_).push(std::move(accepted));
}

void Server::start_next_in(const Line& line) {
  std::deque<Accepted>& behind = in_turn_.at(line);
  if (behind.empty()) {
    in_turn_.erase(line);
  } else {
    waiting_.push(std::move(behind.front()));
    behind.pop_front();
  }
}

void Server::close_queues() {
  waiting_.close();
  reserve_.close();
}

void Server::compute(Queue<Accepted>& queue, const std::stop_token& stop) {
  while (std::optional<Accepted> accepted = queue.pop()) {
    auto& [ticket, task] = accepted->request;
    std::optional<SharedStorage> storage;
    NodeRoot root;
    if (auto* segment = std::get_if<Segment>(&task.work); segment && segment->shared) {
      segment->payload.storage = &storage.emplace(share_, *segment->shared);
    } else if (auto* pack = std::get_if<Pack>(&task.work)) {
      pack->root = &(root = root_for(*accepted, stop));
    } else if (auto* errands = std::get_if<Errands>(&task.work)) {
      errands->root = &(root = root_for(*accepted, stop));
    }
    Reply reply = accepted->ends->answer(
        ticket, task, std::bind_front(execute_at_pace, welcome_.machine.speed, stop));
    reply.stay.arrived = accepted->arrived;
    if (&queue == &reserve_) {
      reserve_is_busy_ = false;
    }
    hand_over({accepted->route, std::move(reply), demands_of(task), line_of(*accepted)});
  }
}

// Work on files may take longer than any timeout, so its coordinator hears that it is getting on.
NodeRoot Server::root_for(const Accepted& accepted, const std::stop_token& stop) {
  constexpr double word_seconds = 0.2;
  return {share_, true,
          [this, &accepted, &stop, told_at = wall_seconds()](std::uint64_t /*bytes*/) mutable {
            if (stop.stop_requested()) {
              throw Error(Failure::workers, "it is stopping");
            }
            if (wall_seconds() > told_at + word_seconds) {
              told_at = wall_seconds();
              hand_over({accepted.route, {accepted.request.ticket, Interim::advancing}});
            }
          },
          crew_, serves_others_};
}

void Server::hand_over(Finished finished) {
  finished_.push(std::move(finished));
  eventfd_write(wake_.descriptor(), 1);
}

void Server::send_finished() {
  eventfd_t count = 0;
  eventfd_read(wake_.descriptor(), &count);
  while (const std::optional<Finished> finished = finished_.pop_within(0)) {
    bytes_held_ -= finished->ended ? cost_of(*finished->ended) : 0;
    if (finished->ended && uses_storage(*finished->ended)) {
      storage_waits_.end(finished->route);
    }
    if (finished->line) {
      start_next_in(*finished->line);
    }
    send(finished->route, finished->reply);
  }
}

void Server::send(const std::string& route, const Reply& reply) {
  if (const auto* error = std::get_if<Error>(&reply.outcome)) {
    log::warning("refused a task: " + printable(error->what()));
  }
  send_frames(socket_, encode(reply), route);
}

}  // namespace counterchain
