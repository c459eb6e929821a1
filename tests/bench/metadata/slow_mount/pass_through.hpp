#pragma once

#include <linux/fuse.h>
#include <sys/stat.h>

#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "system.hpp"

namespace slow_mount {

inline constexpr std::uint32_t largest_transfer = 1 << 20;

// A message from the kernel, whose arguments are taken in order.
class Request {
 public:
  explicit Request(std::string_view bytes) : rest_(bytes), header_(take<fuse_in_header>()) {}

  const fuse_in_header& header() const { return header_; }
  std::string_view rest() const { return rest_; }

  template <typename Argument>
  Argument take(std::size_t size = sizeof(Argument)) {
    Argument argument{};
    rest_.copy(reinterpret_cast<char*>(&argument), size);
    rest_.remove_prefix(size);
    return argument;
  }

  const char* take_name() {
    const char* name = &rest_.front();
    rest_.remove_prefix(std::strlen(name) + 1);
    return name;
  }

 private:
  std::string_view rest_;
  fuse_in_header header_;
};

// Answers FUSE's requests from a local directory, as an NFS server does: it knows files by their
// handles. It speaks the kernel's protocol itself, so that one thread can hold any number of calls.
class PassThrough {
 public:
  PassThrough(int device, const char* directory);

  void answer(Request request);

 private:
  struct Node {
    std::string handle;
    // As the kernel last heard it.
    timespec change_time;
  };

  std::string result_of(Request& request);
  void send(std::uint64_t unique, int error, std::string_view body) const;

  std::uint64_t number_of(int directory, const char* name);
  int open_node(std::uint64_t node, int flags);
  Descriptor path_of(std::uint64_t node);
  fuse_attr_out attributes_of(std::uint64_t node, int file);
  std::string entry_in(int directory, const char* name);

  std::string set_attributes(Request& request);
  std::string open_file(Request& request);
  std::string on_name(Request& request);
  std::string on_extended_attributes(Request& request);

  int device_;
  Descriptor root_;
  // A mount lasts for one command, so none is forgotten.
  std::vector<Node> nodes_;
  std::unordered_map<std::string, std::uint64_t> numbers_;
};

}  // namespace slow_mount
