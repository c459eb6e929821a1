#pragma once

#include <set>
#include <string>
#include <zmq.hpp>

namespace counterchain {

// Admits the coordinators whose keys are on the allow-list. It is the context's ZAP handler.
class Gatekeeper {
 public:
  Gatekeeper(zmq::context_t& context, std::string allow_list_path);

  // Keeps the old list if the file cannot be read.
  void reload();

  // Call answer() when this is readable.
  zmq::socket_t& socket() { return socket_; }
  void answer();

  // For a connection made earlier, whose key may have been struck off since.
  bool admits(const std::string& user) const { return allowed_.contains(user); }

 private:
  void load();

  std::string path_;
  std::set<std::string> allowed_;
  zmq::socket_t socket_;
};

}  // namespace counterchain
