// An input is a two-byte length, a protobuf frame of that length, and a data frame. It is handled
// as a worker handles a request, and as a coordinator handles a response.

#include <algorithm>

#include "common/task/execute.hpp"
#include "common/wire/messages.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace counterchain::fuzz {
namespace {

void test(ByteView bytes) {
  const std::size_t header_size = std::min<std::size_t>(bytes[0] << 8 | bytes[1], bytes.size() - 2);
  const Frames frames{Secret(bytes.subspan(2, header_size)),
                      Buffer::copied(bytes.subspan(2 + header_size))};
  attempt([&] { decode_response(frames); });

  const auto request = decode_request(frames);
  const auto* accepted = std::get_if<TaskRequest>(&request);
  // A fuzzer's paths must not reach the file system.
  if (accepted == nullptr || demands_of(accepted->task).writes ||
      std::holds_alternative<Pack>(accepted->task.work)) {
    return;
  }
  const Reply reply =
      std::get<Reply>(decode_response(encode(answer(accepted->ticket, accepted->task))));
  require(reply.ticket.task == accepted->ticket.task, "a reply echoes its ticket");
  if (const auto* result = std::get_if<Result>(&reply.outcome)) {
    require(fits(*result, accepted->task), "a result fits its task");
    Task scalar = accepted->task;
    scalar.kernel = scalar_kernel;
    require(summary_of(*result) == summary_of(execute(scalar)),
            "every kernel gives the same result");
  }
}

}  // namespace
}  // namespace counterchain::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 2) {
    counterchain::fuzz::test({data, size});
  }
  return 0;
}
