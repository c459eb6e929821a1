#include "coordinator/pool/remote_pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/host.hpp"
#include "common/base/units.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/task/pace.hpp"
#include "coordinator/schedule/node_table.hpp"

namespace counterchain {
namespace {

// They do the copying, and CURVE's encryption.
std::size_t io_threads_for(std::size_t workers) {
  return std::min<std::size_t>({workers, default_threads(), 8});
}

zmq::context_t context_for(std::size_t workers) {
  require_room_for_workers(workers);
  // Three sockets each, and as many again while they are dialled anew.
  return zmq::context_t(static_cast<int>(io_threads_for(workers)),
                        static_cast<int>(6 * workers + 8));
}

}  // namespace

void require_room_for_workers(std::size_t count) {
  const std::string purpose = "using " + counted(count, "worker");
  // With ZeroMQ's reaper.
  const std::size_t threads = io_threads_for(count) + 1;
  // A worker takes a connection, a socket and the two ends of its monitor, and a thread takes two.
  require_descriptors(4 * count + 2 * threads + 4, purpose);
  require_threads(threads, purpose);
}

RemotePool::RemotePool(const std::vector<WorkerAddress>& workers, const Secret& node_key,
                       Caller caller, StartingWait wait)
    : caller_(std::move(caller)),
      starting_wait_(wait),
      secure_(workers.front().key || workers.front().to_come.valid()),
      nodes_(workers.size()),
      context_(context_for(workers.size())) {
  for (std::size_t i = 0; i < workers.size(); ++i) {
    connections_.emplace_back(context_, workers[i], node_key, i, nodes_[i], events_);
  }
}

void RemotePool::settle(double timeout_seconds, Stragglers stragglers) {
  const double limit = wall_seconds() + std::min(starting_wait_.in_all, 0.9 * timeout_seconds);
  double deadline = limit;
  while (wall_seconds() < deadline && !std::ranges::all_of(connections_, &Connection::settled)) {
    caller_.pulse();
    poll(std::min(pulse_seconds, deadline - wall_seconds()));
    if (!std::exchange(events_, {}).empty() && stragglers == Stragglers::join_later) {
      deadline = std::ranges::any_of(nodes_, &Node::up)
                     ? std::min(limit, wall_seconds() + starting_wait_.after_others)
                     : limit;
    }
  }
  events_.clear();
}

void RemotePool::require_a_worker(double timeout_seconds, Stragglers stragglers) {
  settle(timeout_seconds, stragglers);
  std::vector<Node> down = nodes_;
  std::erase_if(down, [](const Node& node) { return node.up; });
  if (down.size() == nodes_.size()) {
    throw Error(Failure::workers, "no worker can be used: " + list_problems(down),
                {"{} shows each worker", Subcommand{"status"}});
  }
  if (!down.empty()) {
    caller_.tell(Notice::warning, "starting without " + list_problems(down));
  }
}

PoolTraits RemotePool::traits() const {
  return {.placement = "cluster",
          .transport = secure_ ? "curve" : "tcp",
          .is_remote = true,
          .has_network = true,
          .is_encrypted = secure_,
          .nodes_return = true,
          .node_speed = node_speed_,
          .link_bytes_per_second = best_bytes_per_second_};
}

void RemotePool::send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) {
  if (ticket.job != flow_.job) {
    flow_ = {ticket.job, wall_seconds()};
  }
  if (node_speed_ < 1) {
    const auto slowed = std::make_shared<Task>(*task);
    slowed->pacing.least_seconds = steady_seconds(priced_as(*task, node_cost_)) / node_speed_;
    task = slowed;
  }
  if (demands_of(*task).place) {
    may_keep_states_.insert(node);
  }
  connections_[node].send(encode(ticket, *task));
}

void RemotePool::end_job() noexcept {
  try {
    for (const std::size_t node : may_keep_states_) {
      if (nodes_[node].up) {
        connections_[node].send(encode(JobEnd{}));
      }
    }
    may_keep_states_.clear();
  } catch (const std::exception&) {
    // The next job, or the connection's end, wipes them too.
    return;
  }
}

std::optional<Event> RemotePool::wait(double seconds) {
  const double deadline = wall_seconds() + seconds;
  while (events_.empty()) {
    poll(deadline - wall_seconds());
    if (events_.empty() && wall_seconds() >= deadline) {
      return std::nullopt;
    }
  }
  Event event = std::move(events_.front());
  events_.pop_front();
  measure_link(event.reply);
  return event;
}

void RemotePool::measure_link(const Reply& reply) {
  const auto* result = std::get_if<Result>(&reply.outcome);
  if (result != nullptr && reply.ticket.job == flow_.job && !result->data.bytes().empty()) {
    flow_.returned += static_cast<double>(result->data.size());
    best_bytes_per_second_ =
        std::max(best_bytes_per_second_, flow_.returned / (wall_seconds() - flow_.started));
  }
}

void RemotePool::poll(double seconds) {
  std::vector<zmq::pollitem_t> items;
  const double start = wall_seconds();
  for (Connection& connection : connections_) {
    std::ranges::copy(connection.poll_items(), std::back_inserter(items));
    seconds = std::max(0.0, std::min(seconds, connection.due_at() - start));
  }
  const double due = wall_seconds() + seconds;
  poll_sockets(items, seconds);
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    connections_[i].service(items[2 * i].revents, items[2 * i + 1].revents);
    if (const auto& failed = nodes_[i].machine.failed_kernels;
        !failed.empty() && warned_of_.insert(i).second) {
      caller_.tell(Notice::warning, nodes_[i].name + ": " + failed_kernels_warning(failed));
    }
  }
  constexpr double longest_delay_when_running = 0.5;
  if (const double late = wall_seconds() - due; late > longest_delay_when_running) {
    suspended_seconds_ += late;
  }
}

}  // namespace counterchain
