#include "worker/gatekeeper.hpp"

#include <fmt/core.h>

#include <zmq_addon.hpp>

#include "common/base/error.hpp"
#include "common/base/key_text.hpp"
#include "common/program/log.hpp"

namespace counterchain {

Gatekeeper::Gatekeeper(zmq::context_t& context, std::string allow_list_path)
    : path_(std::move(allow_list_path)), socket_(context, zmq::socket_type::rep) {
  load();
  socket_.set(zmq::sockopt::linger, 0);
  socket_.bind("inproc://zeromq.zap.01");
}

void Gatekeeper::load() {
  std::set<std::string> allowed;
  for (const PublicKey& key : read_public_key_file(KeyKind::node_public, path_)) {
    allowed.insert(public_key_to_text(KeyKind::node_public, key));
  }
  allowed_ = std::move(allowed);
  log::info(fmt::format("coordinator keys allowed by {}: {}", path_, allowed_.size()));
}

void Gatekeeper::reload() {
  try {
    load();
  } catch (const Error& error) {
    log::error(error.what(), "the allow-list read before stays in force");
  }
}

// ZeroMQ RFC 27 defines the frames.
void Gatekeeper::answer() {
  zmq::multipart_t request;
  if (!request.recv(socket_, ZMQ_DONTWAIT)) {
    return;
  }
  std::string user;
  if (request.size() == 7 && request[5].to_string_view() == "CURVE" &&
      request[6].size() == sizeof(PublicKey)) {
    PublicKey key{};
    copy_bytes(bytes_of(request[6].to_string_view()), key);
    user = public_key_to_text(KeyKind::node_public, key);
  }
  const bool admitted = admits(user);
  if (!admitted) {
    log::warning(
        fmt::format("refused {}: {} is not in {}", request[3].to_string_view(), user, path_));
  }
  zmq::multipart_t reply;
  reply.addstr("1.0");
  reply.addstr(request[1].to_string());
  reply.addstr(admitted ? "200" : "400");
  reply.addstr({});
  reply.addstr(user);
  reply.addstr({});
  reply.send(socket_);
}

}  // namespace counterchain
