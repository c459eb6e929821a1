#include "worker/gatekeeper.hpp"

#include <fmt/core.h>

#include <zmq_addon.hpp>

#include "common/base/error.hpp"
#include "common/base/key_text.hpp"
#include "common/base/text.hpp"
#include "common/program/log.hpp"

namespace counterchain {

Gatekeeper::Gatekeeper(zmq::context_t& context) : socket_(context, zmq::socket_type::rep) {
  socket_.set(zmq::sockopt::linger, 0);
  socket_.bind("inproc://zeromq.zap.01");
}

Gatekeeper::Gatekeeper(zmq::context_t& context, std::string allow_list_path) : Gatekeeper(context) {
  path_ = std::move(allow_list_path);
  load();
}

Gatekeeper::Gatekeeper(zmq::context_t& context, const PublicKey& only) : Gatekeeper(context) {
  allowed_.try_emplace(public_key_to_text(KeyKind::node_public, only));
}

void Gatekeeper::load() {
  std::map<std::string, std::string> allowed;
  for (const auto& [key, comment] : read_key_list(KeyKind::node_public, path_)) {
    allowed.try_emplace(public_key_to_text(KeyKind::node_public, key), printable(comment));
  }
  allowed_ = std::move(allowed);
  log::info(fmt::format("coordinator keys allowed by {}: {}", path_, allowed_.size()));
}

void Gatekeeper::reload() {
  try {
    if (!path_.empty()) {
      load();
    }
  } catch (const Error& error) {
    log::error(error.what(), "the allow-list read before stays in force");
  }
}

std::string Gatekeeper::describe(const std::string& user) const {
  const std::string& comment = allowed_.at(user);
  return comment.empty() ? user : fmt::format("{} ({})", comment, user);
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
