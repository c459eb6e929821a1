#include "common/wire/socket.hpp"

#include <cmath>
#include <span>
#include "common/wire/address.hpp"

namespace counterchain {
namespace {

// The frame limit also bounds what a stranger can send before the handshake, so it is no larger
// than a segment needs. The data of a larger task goes in several frames.
constexpr std::size_t max_frame_size = 4 * mebibyte + kibibyte;

zmq::const_buffer buffer_of(ByteView bytes) { return {bytes.data(), bytes.size()}; }

zmq::message_t share(const Buffer& data) {
  if (data.size() == 0) {
    return {};
  }
  return {data.bytes().data(), data.size(),
          [](void*, void* held) { delete static_cast<Buffer*>(held); }, new Buffer(data)};
}

// ZeroMQ frees it when it has been sent, and that wipes it.
zmq::message_t share(const Secret& secret) {
  const auto copy = std::make_shared<Secret>(secret);
  return share(Buffer(copy, copy->writable()));
}

Buffer adopt(zmq::message_t&& frame) {
  const auto owner = std::make_shared<zmq::message_t>(std::move(frame));
  return {owner, {owner->data<std::uint8_t>(), owner->size()}};
}

Buffer joined(std::span<zmq::message_t> frames) {
  if (frames.size() == 1) {
    return adopt(std::move(frames[0]));
  }
  std::size_t size = 0;
  for (const zmq::message_t& frame : frames) {
    size += frame.size();
  }
  Buffer whole(size);
  MutableBytes rest = whole.bytes();
  for (zmq::message_t& frame : frames) {
    const Buffer part = adopt(std::move(frame));
    copy_bytes(part.bytes(), rest);
    rest = rest.subspan(part.size());
  }
  return whole;
}

// Even a call that does not wait fails when the process is stopped and continued.
template <typename Call>
auto uninterrupted(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) {
        throw;
      }
    }
  }
}

}  // namespace

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type,
                          const std::string& endpoint) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::linger, 0);
  // With room for what CURVE adds.
  socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(max_frame_size + 64));
  socket.set(zmq::sockopt::ipv6,
             endpoint.starts_with("tcp://[") || endpoint.starts_with("tcp://*"));
  if (unix_socket_path(endpoint)) {
    // Fewer, larger writes. TCP sizes its own buffers.
    socket.set(zmq::sockopt::sndbuf, static_cast<int>(4 * mebibyte));
  }
  // ZeroMQ's own heartbeats would drop a live peer whose queue is full. A cut shows in these
  // within seconds, and the kernel ends the connection after 40.
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::tcp_keepalive_idle, 2);
  socket.set(zmq::sockopt::tcp_keepalive_intvl, 1);
  socket.set(zmq::sockopt::tcp_keepalive_cnt, 38);
  return socket;
}

void serve_with_curve(zmq::socket_t& socket, const Secret& node_key) {
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::handshake_ivl, 10'000);
  socket.set(zmq::sockopt::curve_secretkey, buffer_of(node_key.view()));
  // Refuse everyone, rather than admit everyone, should the ZAP handler be missing.
  socket.set(zmq::sockopt::zap_domain, "counterchain");
#ifdef ZMQ_ZAP_ENFORCE_DOMAIN
  socket.set(zmq::sockopt::zap_enforce_domain, true);
#endif
}

void connect_with_curve(zmq::socket_t& socket, const Secret& node_key, const PublicKey& server) {
  socket.set(zmq::sockopt::curve_serverkey, buffer_of(server));
  socket.set(zmq::sockopt::curve_publickey, buffer_of(public_key_of(node_key.view())));
  socket.set(zmq::sockopt::curve_secretkey, buffer_of(node_key.view()));
}

bool send_frames(zmq::socket_t& socket, const Frames& frames, std::string_view route) {
  const auto send = [&](zmq::message_t frame, zmq::send_flags flags) {
    return uninterrupted(
        [&] { return socket.send(frame, flags | zmq::send_flags::dontwait).has_value(); });
  };
  bool sent = (route.empty() || send(zmq::message_t(route), zmq::send_flags::sndmore)) &&
              send(share(frames.header), zmq::send_flags::sndmore);
  Buffer rest = frames.data;
  for (; sent && rest.size() > max_frame_size;
       rest = rest.part(max_frame_size, rest.size() - max_frame_size)) {
    sent = send(share(rest.part(0, max_frame_size)), zmq::send_flags::sndmore);
  }
  return sent && send(share(rest), zmq::send_flags::none);
}

std::vector<zmq::message_t> receive_parts(zmq::socket_t& socket) {
  std::vector<zmq::message_t> parts;
  do {
    zmq::message_t& part = parts.emplace_back();
    if (!uninterrupted([&] { return socket.recv(part, zmq::recv_flags::dontwait); })) {
      return {};
    }
  } while (parts.back().more());
  return parts;
}

std::optional<Received> receive_frames(zmq::socket_t& socket) {
  std::vector<zmq::message_t> parts = receive_parts(socket);
  if (parts.empty()) {
    return std::nullopt;
  }

  Received received;
  const bool routed = socket.get(zmq::sockopt::type) == ZMQ_ROUTER;
  if (routed) {
    received.route = parts.front().to_string();
    const auto property = [&](const char* name) {
      const char* value = zmq_msg_gets(parts.back().handle(), name);
      return value ? value : "";
    };
    received.user = property("User-Id");
    received.address = property("Peer-Address");
    // How an IPv4 peer appears to a socket for both kinds.
    if (constexpr std::string_view mapped = "::ffff:"; received.address.starts_with(mapped)) {
      received.address.erase(0, mapped.size());
    }
    received.descriptor = zmq_msg_get(parts.back().handle(), ZMQ_SRCFD);
  }
  if (const auto frames = std::span(parts).subspan(routed ? 1 : 0); frames.size() >= 2) {
    zmq::message_t& header = frames[0];
    received.frames = {Secret(ByteView(header.data<std::uint8_t>(), header.size())),
                       joined(frames.subspan(1))};
    wipe(header.data(), header.size());
  }
  return received;
}

void poll_sockets(std::vector<zmq::pollitem_t>& items, double seconds) {
  const long milliseconds = seconds < 0 ? -1 : std::lround(std::ceil(1000 * seconds));
  if (zmq_poll(items.data(), static_cast<int>(items.size()), milliseconds) < 0) {
    if (zmq_errno() != EINTR) {
      throw zmq::error_t();
    }
    for (zmq::pollitem_t& item : items) {
      item.revents = 0;
    }
  }
}

}  // namespace counterchain
