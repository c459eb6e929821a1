#include "common/wire/address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"

namespace counterchain {
namespace {

constexpr std::size_t none = std::string_view::npos;

Error bad_address(std::string_view text) {
  return {Failure::usage, fmt::format("'{}' is not an address", printable(text)),
          "write it like host:7700, node[01-08]:7700 or [::1]:7700"};
}

bool is_host_name(std::string_view host) {
  return host == "*" || (!host.empty() && std::ranges::all_of(host, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '_';
         }));
}

bool is_ipv6(std::string_view host) {
  const std::size_t zone = host.find('%');
  in6_addr parsed{};
  return host.find('\0') == none && (zone == none || is_host_name(host.substr(zone + 1))) &&
         inet_pton(AF_INET6, std::string(host.substr(0, zone)).c_str(), &parsed) == 1;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == none;
}

Error ambiguous_address(std::string_view text, std::string hint) {
  return {Failure::usage, fmt::format("the address '{}' could mean two things", printable(text)),
          std::move(hint)};
}

// An IPv6 address may end in :1 or :53, but one that ends in :7700 may have been given a port.
void refuse_port_without_brackets(std::string_view ipv6) {
  const std::string_view before = ipv6.substr(0, ipv6.rfind(':'));
  const std::string_view last = ipv6.substr(before.size() + 1);
  if (last.size() == 4 && is_digits(last) && is_ipv6(before)) {
    throw ambiguous_address(
        ipv6, fmt::format("write [{}]:{} if that is a port, or [{}] if not", before, last, ipv6));
  }
}

// The resolver reads 010 as 8.
void refuse_octal(std::string_view host) {
  std::vector<std::string_view> parts = split(host, '.');
  if (parts.size() == 1 || !std::ranges::all_of(parts, is_digits)) {
    return;
  }
  bool differs = false;
  for (std::string_view& part : parts) {
    const std::size_t zeros = std::min(part.find_first_not_of('0'), part.size() - 1);
    part.remove_prefix(zeros);
    differs |= zeros != 0 && (part.size() > 1 || part[0] > '7');
  }
  if (differs) {
    throw ambiguous_address(host, fmt::format("a leading zero can mean octal; write the numbers in "
                                              "decimal without it, as in {}",
                                              fmt::join(parts, ".")));
  }
}

void expand_ranges(const std::string& text, std::vector<std::string>& hosts) {
  // Brackets that open an address hold an IPv6 host, not a range.
  const std::string_view without_user = trimmed(std::string_view(text).substr(text.rfind('@') + 1));
  const bool ipv6 = without_user.starts_with('[') && text.find(':') < text.find(']');
  const std::size_t open = text.find('[', ipv6 ? text.find(']') : 0);
  const std::size_t close = text.find(']', open);
  if (close == none) {
    if (hosts.size() == max_nodes) {
      throw Error(Failure::usage,
                  fmt::format("more than {} workers are listed, which is the limit", max_nodes));
    }
    hosts.emplace_back(trimmed(text));
    return;
  }
  const std::string ranges = text.substr(open + 1, close - open - 1);
  for (const std::string_view range : split(ranges, ',')) {
    constexpr std::uint64_t most = 999'999'999;
    const std::size_t dash = range.find('-');
    const std::string_view from = trimmed(range.substr(0, dash));
    const std::uint64_t first = parse_count(from, "the start of a host range", 0, most);
    const std::uint64_t last =
        dash == none ? first
                     : parse_count(range.substr(dash + 1), "the end of a host range", first, most);
    for (std::uint64_t number = first; number <= last; ++number) {
      expand_ranges(fmt::format("{}{:0{}}{}", text.substr(0, open), number, from.size(),
                                text.substr(close + 1)),
                    hosts);
    }
  }
}

}  // namespace

std::string Address::text() const {
  return host.find(':') == none ? fmt::format("{}:{}", host, port)
                                : fmt::format("[{}]:{}", host, port);
}

bool Address::is_numeric() const {
  in_addr parsed{};
  return is_ipv6(host) || inet_pton(AF_INET, host.c_str(), &parsed) == 1;
}

Address parse_address(std::string_view text, std::uint16_t usual_port) {
  text = trimmed(text);
  if (is_ipv6(text)) {
    refuse_port_without_brackets(text);
    return {std::string(text), usual_port};
  }
  if (is_digits(text) && text != "0") {
    throw ambiguous_address(text, fmt::format("write HOST:{} if that is a port, or an IPv4 address "
                                              "as its four numbers",
                                              printable(text)));
  }
  const std::size_t colon = text.ends_with(']') ? none : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']') && is_ipv6(host.substr(1, host.size() - 2))) {
    host = host.substr(1, host.size() - 2);
  } else if (!is_host_name(host)) {
    throw bad_address(text);
  }
  refuse_octal(host);
  return {std::string(host), colon == none ? usual_port
                                           : static_cast<std::uint16_t>(parse_count(
                                                 text.substr(colon + 1), "a port", 0, 65535))};
}

std::vector<std::string> expand_hosts(std::string_view text) {
  std::vector<std::string> hosts;
  bool in_brackets = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && !in_brackets)) {
      const std::string item(text.substr(start, at - start));
      constexpr std::ptrdiff_t most_ranges = 8;
      if (std::ranges::count(item, '[') > most_ranges) {
        throw Error(Failure::usage, fmt::format("a host may have at most {} ranges", most_ranges));
      }
      expand_ranges(item, hosts);
      start = at + 1;
    } else if (text[at] == '[' || text[at] == ']') {
      in_brackets = text[at] == '[';
    }
  }
  return hosts;
}

std::vector<Address> parse_addresses(std::string_view text) {
  std::vector<Address> addresses;
  for (const std::string& host : expand_hosts(text)) {
    addresses.push_back(parse_address(host));
  }
  return addresses;
}

std::string tcp_endpoint(const Address& address) {
  // ZeroMQ makes do with IPv4 on a kernel that has no other.
  if (address.host == "*") {
    return "tcp://" + address.text();
  }
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int status = getaddrinfo(address.host.c_str(), nullptr, &wanted, &found);
  if (status != 0) {
    throw Error(Failure::usage,
                fmt::format("cannot look up {}: {}", address.host, gai_strerror(status)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (addrinfo* other = found; other != nullptr && found->ai_family != AF_INET;
       other = other->ai_next) {
    found = other->ai_family == AF_INET ? other : found;
  }
  std::array<char, NI_MAXHOST> numeric{};
  getnameinfo(found->ai_addr, found->ai_addrlen, numeric.data(), numeric.size(), nullptr, 0,
              NI_NUMERICHOST);
  return "tcp://" + Address{numeric.data(), address.port}.text();
}

}  // namespace counterchain
