#include "coordinator/pool/connection.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cmath>
#include <thread>

#include "common/base/version.hpp"

namespace counterchain {
namespace {

// In seconds. A worker that has said no is left alone for longer than one whose link broke.
constexpr double short_pause = 0.25;
constexpr double long_pause = 2;

constexpr const char* silent =
    "it accepts connections but does not answer; it is stopped, or is no worker";

// The other host acknowledges nothing, not even keepalives. ZMQ_TCP_MAXRT would tell too, but it
// also ends the link to a worker that is only too busy to read.
bool is_cut(int descriptor) {
  constexpr std::uint32_t least_milliseconds = 4000;
  tcp_info state{};
  socklen_t size = sizeof state;
  return getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &state, &size) == 0 &&
         (state.tcpi_retransmits > 0 || state.tcpi_probes > 1) &&
         std::min(state.tcpi_last_ack_recv, state.tcpi_last_data_recv) >
             std::max(least_milliseconds, 8 * (state.tcpi_rtt / 1000));
}

bool is_ready(const auto& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Connection::Link::Link(zmq::context_t& context, const std::string& endpoint)
    : socket(make_socket(context, zmq::socket_type::dealer, endpoint)),
      monitor(context, socket, ZMQ_EVENT_ALL) {
  // Drops what is queued when the link breaks, so a restarted worker gets no stale tasks.
  socket.set(zmq::sockopt::immediate, true);
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::reconnect_ivl, unix_socket_path(endpoint) ? 5 : 100);
}

Connection::Connection(zmq::context_t& context, const WorkerAddress& address, Secret node_key,
                       std::size_t index, Node& node, std::deque<Event>& events)
    : context_(context),
      address_(address),
      node_key_(std::move(node_key)),
      index_(index),
      node_(node),
      events_(events),
      endpoint_(address.endpoint) {
  node_ = {.name = address.name, .up = false, .problem = "the host does not answer"};
  if (address_.to_come.valid()) {
    node_.problem = "its worker has not started yet";
  } else {
    endpoint_.empty() ? start_lookup() : dial();
  }
}

std::array<zmq::pollitem_t, 2> Connection::poll_items() {
  if (!link_) {
    return {{{nullptr, -1, 0, 0}, {nullptr, -1, 0, 0}}};
  }
  return {{link_->monitor.poll_item(),
           {link_->socket.handle(), 0,
            static_cast<short>(owes_hello_ ? ZMQ_POLLIN | ZMQ_POLLOUT : ZMQ_POLLIN), 0}}};
}

void Connection::service(short monitor_events, short socket_events) {
  if ((socket_events & ZMQ_POLLOUT) != 0 && send_frames(link_->socket, encode(Hello{}))) {
    owes_hello_ = false;
    hello_sent_at_ = wall_seconds();
  }
  if ((socket_events & ZMQ_POLLIN) != 0) {
    if (const std::optional<Received> received = receive_frames(link_->socket)) {
      on_message(*received);
    }
  }
  if (monitor_events != 0) {
    while (const std::optional<Monitor::Event> event = link_->monitor.next()) {
      on_monitor_event(*event);
    }
  }
  if (wall_seconds() >= due_at_) {
    keep_up();
  }
}

void Connection::send(const Frames& frames) {
  if (!link_ || !send_frames(link_->socket, frames)) {
    go_down("the connection was lost", short_pause);
  }
}

void Connection::keep_up() {
  if (address_.to_come.valid()) {
    await_address();
  } else if (!address_.endpoint.empty()) {
    // A local worker's socket loses its name once it has been reached.
    due_at_ = HUGE_VAL;
  } else if (descriptor_ >= 0) {
    lookup_ = {};
    due_at_ = wall_seconds() + short_pause;
    if (is_cut(descriptor_)) {
      go_down("the host has stopped answering", 0);
      link_.reset();
    }
  } else if (lookup_.valid()) {
    finish_lookup();
  } else {
    if (!settled_) {
      go_down(unreachable(), 0);
    }
    start_lookup();
  }
}

void Connection::await_address() {
  if (!is_ready(address_.to_come)) {
    look_again_soon();
    return;
  }
  try {
    const Announcement started = address_.to_come.get();
    address_ = {.name = started.address.text(), .key = started.key};
    node_.problem = unreachable();
    start_lookup();
  } catch (const Error& error) {
    go_down(error.what(), 0);
    due_at_ = HUGE_VAL;
    // A job may have begun without knowing why.
    events_.push_back({Event::Kind::lost, index_});
  }
}

std::string Connection::unreachable() const {
  return address_.name == node_.name
             ? "nobody is listening there, or the host cannot be reached"
             : fmt::format(
                   "its worker started, but {} cannot be reached; it must take TCP "
                   "connections from this host",
                   address_.name);
}

void Connection::look_again_soon() { due_at_ = wall_seconds() + (settled_ ? 0.05 : 0.001); }

// On a thread, since a name server that is down must not hold up the other workers.
void Connection::start_lookup() {
  try {
    const Address address = parse_address(address_.name);
    std::packaged_task<std::string()> lookup([address] { return tcp_endpoint(address); });
    lookup_ = lookup.get_future();
    if (address.is_numeric()) {
      lookup();
    } else {
      std::thread(std::move(lookup)).detach();
    }
  } catch (const std::exception& error) {
    lookup_ = {};
    go_down(fmt::format("cannot look it up: {}", error.what()), long_pause);
    return;
  }
  finish_lookup();
}

void Connection::finish_lookup() {
  if (!is_ready(lookup_)) {
    look_again_soon();
    return;
  }
  try {
    endpoint_ = lookup_.get();
  } catch (const Error& error) {
    if (endpoint_.empty()) {
      go_down(error.what(), long_pause);
      return;
    }
  }
  dial();
}

void Connection::dial() {
  link_.reset();
  owes_hello_ = false;
  due_at_ = wall_seconds() + long_pause;
  try {
    link_.emplace(context_, endpoint_);
    if (address_.key) {
      connect_with_curve(link_->socket, node_key_, *address_.key);
    }
    link_->socket.connect(endpoint_);
  } catch (const zmq::error_t& error) {
    // ZeroMQ frees the old socket's descriptors in its own time.
    link_.reset();
    go_down(fmt::format("cannot connect: {}", error.what()), short_pause);
  }
}

void Connection::on_monitor_event(const Monitor::Event& event) {
  switch (event.kind) {
    case ZMQ_EVENT_CONNECTED:
      descriptor_ = event.value;
      connected_at_ = wall_seconds();
      shook_hands_ = false;
      node_.problem = settled_ ? node_.problem : silent;
      break;
    case ZMQ_EVENT_CONNECT_RETRIED:
      if (!settled_) {
        go_down(unreachable(), long_pause);
      }
      break;
    case ZMQ_EVENT_HANDSHAKE_SUCCEEDED:
      owes_hello_ = shook_hands_ = true;
      node_.problem = settled_ ? node_.problem : "it speaks ZeroMQ but does not answer as a worker";
      break;
    case ZMQ_EVENT_HANDSHAKE_FAILED_AUTH:
      go_down(
          "it refuses this coordinator's key; add the network key's .pub line to its --allow file",
          long_pause);
      break;
    case ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL:
    case ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL:
      // ZeroMQ reports a message that fails to decrypt in the same way.
      go_down(shook_hands_ ? "a message was damaged on its way" : handshake_problem(),
              shook_hands_ ? short_pause : long_pause);
      break;
    case ZMQ_EVENT_DISCONNECTED:
      if (node_.up || !settled_) {
        go_down("the connection was lost", short_pause);
      }
      descriptor_ = -1;
      owes_hello_ = false;
      break;
    default:
      break;
  }
}

std::string Connection::handshake_problem() const {
  // A wrong key fails at once, and ZeroMQ gives up on silence after 30 s.
  if (wall_seconds() > connected_at_ + 25) {
    return silent;
  }
  if (!node_.build.empty()) {
    return "the handshake failed, though it worked before: the link or the worker has changed";
  }
  return address_.key ? "the handshake failed: the cluster file has the wrong key for this worker, "
                        "or it runs with --insecure"
                      : "the handshake failed: it wants keys from a cluster file, or is no worker";
}

void Connection::on_message(const Received& received) {
  try {
    if (!received.frames) {
      throw Error(Failure::workers, "it sent a malformed reply");
    }
    auto response = decode_response(*received.frames);
    if (const auto* welcome = std::get_if<Welcome>(&response)) {
      on_welcome(*welcome);
      return;
    }
    auto& reply = std::get<Reply>(response);
    if (const auto* error = std::get_if<Error>(&reply.outcome);
        error != nullptr && reply.ticket.attempt == 0) {
      // A refusal of no particular task is a refusal of them all.
      go_down(error->what(), long_pause);
      return;
    }
    // This build knew the name. The worker's own hint would blame the spelling.
    if (auto* error = std::get_if<Error>(&reply.outcome);
        error != nullptr && error->code() == ErrorCode::unknown_name) {
      *error = {error->failure(), fmt::format("{} in its build, {}", error->what(), node_.build),
                "install this build on every worker"};
    }
    Stay& stay = reply.stay;
    stay = {stay.arrived + clock_offset_, stay.started + clock_offset_,
            stay.finished + clock_offset_};
    events_.push_back({Event::Kind::replied, index_, std::move(reply)});
  } catch (const Error& error) {
    go_down(error.what(), long_pause);
  }
}

void Connection::on_welcome(const Welcome& welcome) {
  if (hello_sent_at_ == 0) {
    return;
  }
  const double round_trip = wall_seconds() - hello_sent_at_;
  clock_offset_ = std::exchange(hello_sent_at_, 0) + round_trip / 2 - welcome.clock_seconds;
  node_.machine = welcome.machine;
  if (welcome.protocol != protocol_version) {
    go_down(fmt::format("it speaks protocol {} (version {}), and this coordinator speaks protocol "
                        "{} (version {}); upgrade {}",
                        welcome.protocol, welcome.machine.version, protocol_version, version(),
                        welcome.protocol < protocol_version ? "it" : "the coordinator"),
            long_pause);
    return;
  }
  node_ = {.name = node_.name,
           .threads = welcome.threads,
           .build = welcome.build,
           .machine = welcome.machine,
           .round_trip_seconds = round_trip,
           .trials_passed = std::make_shared<std::set<std::string>>()};
  settled_ = true;
  events_.push_back({Event::Kind::joined, index_});
}

void Connection::go_down(const std::string& problem, double pause) {
  node_.problem = problem;
  settled_ = true;
  descriptor_ = -1;
  // A deadline that is still to come stands, or failing often would put it off for ever.
  const double now = wall_seconds();
  due_at_ = node_.up || due_at_ <= now ? now + pause : std::min(due_at_, now + pause);
  hello_sent_at_ = 0;
  if (std::exchange(node_.up, false)) {
    events_.push_back({Event::Kind::lost, index_});
  }
}

}  // namespace counterchain
