#pragma once

#include <map>
#include <string>
#include <zmq.hpp>

#include "common/base/key_text.hpp"

namespace counterchain {

// Admits the coordinators whose keys are on the allow-list. It is the context's ZAP handler.
class Gatekeeper {
 public:
  Gatekeeper(zmq::context_t& context, std::string allow_list_path);
  // With a list of one, which no file holds.
  Gatekeeper(zmq::context_t& context, const PublicKey& only);

  // Keeps the old list if the file cannot be read.
  void reload();

  // Call answer() when this is readable.
  zmq::socket_t& socket() { return socket_; }
  void answer();

  // For a connection made earlier, whose key may have been struck off since.
  bool admits(const std::string& user) const { return allowed_.contains(user); }
  // The comment after its key in the list, and the key.
  std::string describe(const std::string& user) const;

 private:
  explicit Gatekeeper(zmq::context_t& context);

  void load();

  std::string path_;
  // With their comments.
  std::map<std::string, std::string> allowed_;
  zmq::socket_t socket_;
};

}  // namespace counterchain
