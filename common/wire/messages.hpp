#pragma once

#include "common/task/machine.hpp"
#include "common/task/result.hpp"

namespace counterchain {

// Raised with any change to the messages. Peers of two protocols only tell each other so.
inline constexpr std::uint32_t protocol_version = 6;

// One message: the protobuf frame, which may hold keys, and the data frame.
struct Frames {
  Secret header;
  Buffer data;
};

// What a worker says of itself.
struct Welcome {
  std::uint32_t protocol = protocol_version;
  std::string build{};
  unsigned threads = 1;
  Machine machine{};
  double clock_seconds = 0;
};

inline constexpr unsigned max_threads = 1024;

struct Hello {};
struct JobEnd {};

struct TaskRequest {
  Ticket ticket;
  Task task;
};

Frames encode(const Hello& hello);
Frames encode(const JobEnd& end);
Frames encode(const Ticket& ticket, const Task& task);
Frames encode(const Welcome& welcome);
Frames encode(const Reply& reply);

// Checks every field. A request that cannot be run gives the Reply that refuses it, and one in
// another protocol counts as a Hello.
std::variant<Hello, TaskRequest, JobEnd, Reply> decode_request(const Frames& frames);

// Throws if it is malformed.
std::variant<Welcome, Reply> decode_response(const Frames& frames);

// This build on this CPU.
Welcome describe_this_node(unsigned threads, bool shares_directory);

}  // namespace counterchain
