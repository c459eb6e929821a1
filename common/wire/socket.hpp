#pragma once

#include <optional>
#include <zmq.hpp>

#include "common/base/key_text.hpp"
#include "common/wire/messages.hpp"

namespace counterchain {

// A socket with our limits, ready to bind or connect to `endpoint`.
zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type,
                          const std::string& endpoint);

// Alone, this admits any client key: the context also needs a ZAP handler.
void serve_with_curve(zmq::socket_t& socket, const Secret& node_key);
void connect_with_curve(zmq::socket_t& socket, const Secret& node_key, const PublicKey& server);

struct Received {
  // On a ROUTER: where to send the answer.
  std::string route;
  // What the ZAP handler called the sender.
  std::string user;
  // Of its connection.
  int descriptor = -1;
  std::string address;
  // Empty if the message had no data frame.
  std::optional<Frames> frames;
};

// Neither waits, and neither copies the data frame. A DEALER takes no route.
bool send_frames(zmq::socket_t& socket, const Frames& frames, std::string_view route = {});
std::optional<Received> receive_frames(zmq::socket_t& socket);

// The frames of any waiting message, or none.
std::vector<zmq::message_t> receive_parts(zmq::socket_t& socket);

// Returns early on a signal. A negative time waits without limit.
void poll_sockets(std::vector<zmq::pollitem_t>& items, double seconds);

}  // namespace counterchain
