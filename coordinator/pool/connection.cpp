#include "coordinator/pool/connection.hpp"

#include <fmt/core.h>

#include "common/version/version.hpp"
#include "common/wire/address.hpp"

namespace counterchain {

Connection::Connection(zmq::context_t& context, const WorkerAddress& address,
                       const Secret& node_key, std::size_t index, Node& node,
                       std::deque<Event>& events)
    : index_(index), node_(node), events_(events), secure_(address.key.has_value()) {
  node_ = {.name = address.name, .up = false, .problem = "the host does not answer"};
  std::string endpoint = address.endpoint;
  try {
    endpoint = endpoint.empty() ? tcp_endpoint(parse_address(address.name)) : endpoint;
  } catch (const Error& error) {
    go_down(error.what());
  }
  socket_ = make_socket(context, zmq::socket_type::dealer, endpoint);
  // Drops what is queued when the link breaks, so a restarted worker gets no stale tasks.
  socket_.set(zmq::sockopt::immediate, true);
  socket_.set(zmq::sockopt::sndhwm, 0);
  socket_.set(zmq::sockopt::connect_timeout, 3000);
  socket_.set(zmq::sockopt::reconnect_ivl, endpoint.starts_with("ipc://") ? 5 : 100);
  if (secure_) {
    connect_with_curve(socket_, node_key, *address.key);
  }

  const std::string monitor_endpoint = fmt::format("inproc://monitor-{}", index);
  if (zmq_socket_monitor(socket_.handle(), monitor_endpoint.c_str(), ZMQ_EVENT_ALL) != 0) {
    throw zmq::error_t();
  }
  monitor_ = zmq::socket_t(context, zmq::socket_type::pair);
  monitor_.set(zmq::sockopt::linger, 0);
  // A full monitor would block ZeroMQ's thread while we wait for a pipe.
  monitor_.set(zmq::sockopt::rcvhwm, 0);
  monitor_.connect(monitor_endpoint);
  if (!endpoint.empty()) {
    socket_.connect(endpoint);
  }
}

Connection::~Connection() { zmq_socket_monitor(socket_.handle(), nullptr, 0); }

std::array<zmq::pollitem_t, 2> Connection::poll_items() {
  return {{{monitor_.handle(), 0, ZMQ_POLLIN, 0},
           {socket_.handle(), 0,
            static_cast<short>(owes_hello_ ? ZMQ_POLLIN | ZMQ_POLLOUT : ZMQ_POLLIN), 0}}};
}

void Connection::service(short monitor_events, short socket_events) {
  if ((socket_events & ZMQ_POLLOUT) != 0 && send_frames(socket_, encode(Hello{}))) {
    owes_hello_ = false;
    hello_sent_at_ = wall_seconds();
  }
  if ((socket_events & ZMQ_POLLIN) != 0) {
    if (const std::optional<Received> received = receive_frames(socket_)) {
      on_message(*received);
    }
  }
  while (monitor_events != 0) {
    const std::vector<zmq::message_t> parts = receive_parts(monitor_);
    if (parts.empty()) {
      break;
    }
    std::uint16_t event = 0;
    std::memcpy(&event, parts[0].data(), sizeof event);
    on_monitor_event(event);
  }
}

void Connection::send(const Frames& frames) {
  if (!send_frames(socket_, frames)) {
    go_down("the connection was lost");
  }
}

void Connection::on_monitor_event(int event) {
  switch (event) {
    case ZMQ_EVENT_CONNECTED:
      node_.problem =
          settled_ ? node_.problem
                   : "it accepts connections but does not answer; it is stopped, or is no worker";
      break;
    case ZMQ_EVENT_CONNECT_RETRIED:
      if (!settled_) {
        go_down("nobody is listening there, or the host cannot be reached");
      }
      break;
    case ZMQ_EVENT_HANDSHAKE_SUCCEEDED:
      owes_hello_ = true;
      node_.problem = settled_ ? node_.problem : "it speaks ZeroMQ but does not answer as a worker";
      break;
    case ZMQ_EVENT_HANDSHAKE_FAILED_AUTH:
      go_down(
          "it refuses this coordinator's key; add the node key's .pub line to its --allow file");
      break;
    case ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL:
    case ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL:
      go_down(secure_ ? "the handshake failed: the cluster file has the wrong key for this worker, "
                        "or it runs with --insecure"
                      : "the handshake failed: it wants keys (--cluster), or is no worker");
      break;
    case ZMQ_EVENT_DISCONNECTED:
      if (node_.up || !settled_) {
        go_down("the connection was lost");
      }
      owes_hello_ = false;
      break;
    default:
      break;
  }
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
      go_down(error->what());
      return;
    }
    if (std::optional<Stay>& stay = reply.stay) {
      stay = {stay->arrived + clock_offset_, stay->started + clock_offset_,
              stay->finished + clock_offset_};
    }
    events_.push_back({Event::Kind::replied, index_, std::move(reply)});
  } catch (const Error& error) {
    go_down(error.what());
  }
}

void Connection::on_welcome(const Welcome& welcome) {
  if (hello_sent_at_ == 0) {
    return;
  }
  const double round_trip = wall_seconds() - hello_sent_at_;
  clock_offset_ = std::exchange(hello_sent_at_, 0) + round_trip / 2 - welcome.clock_seconds;
  welcome_ = welcome;
  if (welcome.protocol != protocol_version) {
    go_down(fmt::format(
        "it speaks protocol {} (version {}), and this coordinator speaks protocol {} (version {})",
        welcome.protocol, welcome.version, protocol_version, version()));
    return;
  }
  node_ = {.name = node_.name,
           .threads = welcome.threads,
           .build = welcome.build,
           .machine = welcome.machine,
           .round_trip_seconds = round_trip};
  settled_ = true;
  events_.push_back({Event::Kind::joined, index_});
}

void Connection::go_down(const std::string& problem) {
  node_.problem = problem;
  settled_ = true;
  hello_sent_at_ = 0;
  if (std::exchange(node_.up, false)) {
    events_.push_back({Event::Kind::lost, index_});
  }
}

}  // namespace counterchain
