#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "common/task/execute.hpp"
#include "common/wire/address.hpp"
#include "common/wire/messages.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

std::string expanded(std::string_view text) {
  std::string all;
  for (const Address& address : parse_addresses(text)) {
    all += address.text() + " ";
  }
  return all;
}

TEST(Addresses, TakeSlurmsRangesAndIpv6) {
  EXPECT_EQ(expanded("a, b:1"), "a:7700 b:1 ");
  EXPECT_EQ(expanded("node[08-10,3]:5"), "node08:5 node09:5 node10:5 node3:5 ");
  EXPECT_EQ(expanded("r[1-2]n[1-2]"), "r1n1:7700 r1n2:7700 r2n1:7700 r2n2:7700 ");
  EXPECT_EQ(expanded("::1,[::1],[::1]:[1-2]"), "[::1]:7700 [::1]:7700 [::1]:1 [::1]:2 ");
  for (const char* text :
       {"", "a,", "a:", "a:65536", "a b", "n[3-1]", "n[1-", "n[x]", "n[1-999999999]", "tcp://a"}) {
    EXPECT_TRUE(fails(Failure::usage, "", [&] { parse_addresses(text); })) << text;
  }
}

Task sound_task() {
  return {.key = Secret(32),
          .work = Spans{.pieces = {{32}, {16}},
                        .states = {Secret(16), Secret(16)},
                        .payload = {Buffer::copied(seeded_bytes(48, 1))}}};
}

Spans& spans_in(Task& task) { return std::get<Spans>(task.work); }

// What a worker does with a request.
Reply serve(const Frames& frames) {
  const auto request = decode_request(frames);
  if (const auto* accepted = std::get_if<TaskRequest>(&request)) {
    return answer(accepted->ticket, accepted->task);
  }
  return std::holds_alternative<Reply>(request) ? std::get<Reply>(request)
                                                : Reply{{}, Error(Failure::workers, "hello")};
}

TEST(Messages, ATaskAndItsReplySurviveTheWire) {
  const Reply reply =
      std::get<Reply>(decode_response(encode(serve(encode({1, 2, 3}, sound_task())))));
  EXPECT_EQ(std::tuple(reply.ticket.job, reply.ticket.task, reply.ticket.attempt),
            std::tuple(1, 2, 3));
  EXPECT_EQ(summary_of(std::get<Result>(reply.outcome)), summary_of(execute(sound_task())));
}

TEST(Messages, AResultsTimesMustBeNumbers) {
  const auto stay_after = [](Stay stay) {
    return std::get<Reply>(decode_response(encode(Reply{{1, 2, 3}, Result{}, stay}))).stay;
  };
  EXPECT_EQ(stay_after({4, 5, 6}).started, 5);
  EXPECT_TRUE(fails(Failure::workers, "malformed", [&] { stay_after({4, NAN, 6}); }));
}

TEST(Messages, AnErrorKeepsItsCode) {
  const Error error(Failure::io, "it failed", "mend it", ErrorCode::permission_denied);
  const Reply reply = std::get<Reply>(decode_response(encode(Reply{{}, error})));
  EXPECT_EQ(std::get<Error>(reply.outcome).code(), ErrorCode::permission_denied);
}

// These bytes mean the same in every protocol.
TEST(Messages, PeersOfAnotherProtocolLearnEachOthersNumber) {
  EXPECT_TRUE(
      std::holds_alternative<Hello>(decode_request({Secret(from_hex("08011a00", "a task")), {}})));
  const auto welcome =
      std::get<Welcome>(decode_response({Secret(from_hex("080112030a0137", "a welcome")), {}}));
  EXPECT_EQ(welcome.protocol, 1);
  EXPECT_EQ(welcome.machine.version, "7");
}

TEST(Messages, AWorkerThatGivesNoSensibleSpeedRunsAtFullSpeed) {
  for (const auto& [sent, taken] : {std::pair{0.25, 0.25}, {0, 1}, {-1, 1}, {7, 1}, {NAN, 1}}) {
    const Frames frames = encode(Welcome{.machine = {.speed = sent}});
    EXPECT_EQ(std::get<Welcome>(decode_response(frames)).machine.speed, taken) << sent;
  }
}

TEST(Messages, ATaskWithABadFieldIsRefused) {
  const std::vector<void (*)(Task&)> faults{
      [](Task& task) { task.kernel = "quantum"; },
      [](Task& task) { task.key = Secret(31); },
      [](Task& task) { task.work = Spans{}; },
      [](Task& task) { spans_in(task).pieces.resize(17), spans_in(task).states.resize(17); },
      [](Task& task) { spans_in(task).states.pop_back(); },
      [](Task& task) { spans_in(task).states.clear(); },
      [](Task& task) { spans_in(task).place = ChainPlace{.chain = max_processes}; },
      [](Task& task) { spans_in(task).states[0] = Secret(15); },
      [](Task& task) { spans_in(task).pieces[0].size = 16; },
      [](Task& task) { spans_in(task).pieces = {{~0ULL}, {49}}; },
      [](Task& task) { spans_in(task).pieces = {{31}, {17}}; },
      [](Task& task) { task.work = Segment{}; },
      [](Task& task) {
        task = sample_of({.work = Segment{}}, 16),
        std::get<Segment>(task.work).operation = Operation::compare;
      },
      [](Task& task) {
        task = sample_of({.work = Segment{}}, 16), std::get<Segment>(task.work).piece.size = 15;
      },
      [](Task& task) { task.work = Segment{.piece = {16}, .shared = SharedFiles()}; },
      [](Task& task) {
        task = sample_of({.work = Segment{}}, 64), std::get<Segment>(task.work).each_size = 32;
      },
      [](Task& task) {
        task = sample_of({.work = Segment{}}, 17), std::get<Segment>(task.work).each_size = 1;
        task.key = Secret(17 * task.key.size());
      },
      [](Task& task) { task.work = Pack{}; },
      [](Task& task) { task.receipt_key = Secret(32); },
      [](Task& task) { task.pacing.least_seconds = -1; },
      [](Task& task) { task.pacing.least_seconds = NAN; },
  };
  for (std::size_t i = 0; i < faults.size(); ++i) {
    Task task = sound_task();
    faults[i](task);
    const Reply reply = serve(encode({1, 2, 3}, task));
    EXPECT_TRUE(std::holds_alternative<Error>(reply.outcome)) << i;
    EXPECT_EQ(reply.ticket.attempt, 3) << i;
  }
}

TEST(Messages, AGarbledRequestIsRefusedOrGetsAResultThatFits) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    Frames frames = encode({1, 2, 3}, sound_task());
    frames.header.writable()[random() % frames.header.size()] = static_cast<std::uint8_t>(random());
    const Reply reply = serve(frames);
    if (const auto* result = std::get_if<Result>(&reply.outcome)) {
      EXPECT_TRUE(fits(*result, std::get<TaskRequest>(decode_request(frames)).task)) << round;
    }
  }
}

}  // namespace
}  // namespace counterchain::test
