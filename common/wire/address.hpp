#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace counterchain {

inline constexpr std::uint16_t default_port = 7700;
inline constexpr std::size_t max_nodes = 1024;

struct Address {
  std::string host;
  std::uint16_t port = default_port;

  // HOST:PORT, with an IPv6 host in brackets.
  std::string text() const;
  // So that looking it up takes no time.
  bool is_numeric() const;
};

// HOST, HOST:PORT, an IPv6 address, or [IPV6]:PORT.
Address parse_address(std::string_view text, std::uint16_t usual_port = default_port);

// A comma-separated list, in which hosts take Slurm's ranges: node[01-04,07]:7700.
std::vector<std::string> expand_hosts(std::string_view text);
std::vector<Address> parse_addresses(std::string_view text);

// Of an endpoint as ZeroMQ names it. Nothing if that is no Unix socket.
inline std::optional<std::string> unix_socket_path(const std::string& endpoint) {
  constexpr std::string_view scheme = "ipc://";
  return endpoint.starts_with(scheme) ? std::optional(endpoint.substr(scheme.size()))
                                      : std::nullopt;
}

// Looks the host up, preferring IPv4 so that both ends choose alike, and gives ZeroMQ's name for
// it. The host * is every address of both kinds.
std::string tcp_endpoint(const Address& address);

}  // namespace counterchain
