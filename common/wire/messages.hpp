#pragma once

#include <string>
#include <variant>
#include <vector>

#include "common/task/task.hpp"

namespace counterchain {

// Raised only for a change that an older peer would misread.
inline constexpr std::uint32_t protocol_version = 1;

// One message: the protobuf frame, which may hold keys, and the data frame.
struct Frames {
  Secret header;
  Buffer data;
};

struct CipherKernels {
  std::string name;
  std::vector<std::string> kernels;
};

// What a worker says of itself.
struct Welcome {
  std::uint32_t protocol = protocol_version;
  std::string version;
  std::string build;
  unsigned threads = 1;
  std::vector<CipherKernels> ciphers;
  std::vector<std::string> modes;
  std::vector<std::string> block_keys;
  std::vector<std::string> failed_kernels{};
  bool shares_directory = false;
  Machine machine{};
  double clock_seconds = 0;
};

inline constexpr unsigned max_threads = 1024;

struct Hello {};

struct TaskRequest {
  Ticket ticket;
  Task task;
};

Frames encode(const Hello& hello);
Frames encode(const Ticket& ticket, const Task& task);
Frames encode(const Welcome& welcome);
Frames encode(const Reply& reply);

// Checks every field. A request that cannot be run gives the Reply that refuses it, and one in
// another protocol counts as a Hello.
std::variant<Hello, TaskRequest, Reply> decode_request(const Frames& frames);

// Throws if it is malformed.
std::variant<Welcome, Reply> decode_response(const Frames& frames);

// This build on this CPU.
Welcome describe_this_node(unsigned threads, bool shares_directory);

}  // namespace counterchain
