#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/base/child.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"
#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/report/directory.hpp"

namespace counterchain::audit {
namespace {

// Returns false once the reader has gone. A pipe would raise SIGPIPE then.
bool send_all(const File& socket, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      return false;
    }
    bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
  }
  return true;
}

void send_ciphertext(const MessageSettings& settings, std::uint64_t size, const File& socket) {
  KeyedScheme keyed(settings.scheme, settings.key);
  const Bytes zeros(mebibyte);
  Bytes piece(zeros.size());
  for (SpanPlan& plan : keyed.plan_encryption(settings.iv, size).spans) {
    for (std::uint64_t done = 0; done < plan.size; done += piece.size()) {
      const std::size_t count = std::min(piece.size(), plan.size - done);
      const Span span{ByteView(zeros).first(count), MutableBytes(piece).first(count),
                      plan.state.writable()};
      std::ignore = keyed.run(Direction::encrypt, {&span, 1});
      if (!send_all(socket, span.out)) {
        return;
      }
    }
  }
}

}  // namespace

PractRand run_practrand(const Subject& subject, std::size_t index, unsigned size_log2) {
  const File output(memfd_create("RNG_test", MFD_CLOEXEC), "RNG_test's output");
  std::array<int, 2> ends{};
  if (output.descriptor() < 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("cannot start RNG_test");
  }
  File input(ends[0], "RNG_test's input");
  const auto child = start_child(
      {"RNG_test", "stdin64", "-tlmax", std::to_string(size_log2)},
      {File(ends[1], input.name()).descriptor(), output.descriptor(), output.descriptor()});
  if (!child) {
    return PractRand::missing;
  }
  // It reads somewhat more than it judges.
  send_ciphertext(SeededKeys(subject, "practrand", index).unpadded(), std::uint64_t{2} << size_log2,
                  input);
  input.close();
  wait_for_child(*child);

  const std::string printed = report::content_of(output);
  if (printed.find("FAIL") != std::string::npos) {
    return PractRand::failed;
  }
  const bool ended = printed.find(fmt::format("(2^{} bytes)", size_log2)) != std::string::npos;
  return ended ? PractRand::passed : PractRand::unfinished;
}

}  // namespace counterchain::audit
