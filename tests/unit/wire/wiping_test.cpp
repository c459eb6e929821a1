#include <gtest/gtest.h>
#include <malloc.h>

#include <atomic>

#include "common/wire/socket.hpp"

// The sanitizers have a free() of their own.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

constexpr std::string_view marker = "a secret that must not be left in freed memory";
std::atomic<int> markers_freed = 0;

}  // namespace

// The C library fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" void __libc_free(void* block);

extern "C" void free(void* block) noexcept {
  if (block != nullptr &&
      memmem(block, malloc_usable_size(block), marker.data(), marker.size()) != nullptr) {
    ++markers_freed;
  }
  __libc_free(block);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace counterchain::test {
namespace {

TEST(Wiping, KeysAndStatesAreWipedOnTheirWayThroughASocket) {
  {
    zmq::context_t context;
    zmq::socket_t sender(context, zmq::socket_type::pair);
    zmq::socket_t receiver(context, zmq::socket_type::pair);
    receiver.bind("inproc://wiping");
    sender.connect("inproc://wiping");
    const Secret secret(bytes_of(marker));
    const Frames spans =
        encode({}, {.key = secret, .work = Spans{.states = {secret}}, .receipt_key = secret});
    const Frames segment =
        encode({}, {.work = Segment{.shared = SharedFiles(), .paging = {.next_key = secret}}});
    const Frames reply = encode(Reply{{}, Result{.states = {secret}}});
    for (const Frames& frames : {spans, segment, reply, spans, reply}) {
      ASSERT_TRUE(send_frames(sender, frames));
    }
    // The last two are never received, so only their sender can wipe them.
    decode_request(*receive_frames(receiver)->frames);
    decode_request(*receive_frames(receiver)->frames);
    decode_response(*receive_frames(receiver)->frames);
  }
  EXPECT_EQ(markers_freed, 0);
  std::ignore = Buffer::copied(bytes_of(marker));
  EXPECT_EQ(markers_freed, 1);
}

}  // namespace
}  // namespace counterchain::test

#endif
