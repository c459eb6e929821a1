#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "common/base/file.hpp"
#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

// Each job here would wait for ever. How soon it stops is for tests/bench/engine.cpp to measure.
class Cancelling : public WithKeys {
 protected:
  void expect_cancelled(const Source& source, const Sink& sink) {
    const std::vector<std::string> before = directory.names();
    std::stop_source stop;
    int calls = 0;
    const Control control{stop.get_token(), [&](auto...) {
                            if (++calls == 4) {
                              stop.request_stop();
                            }
                          }};
    EXPECT_THROW(engine.seal(source, sink, keys, {}, control), Cancelled);
    EXPECT_EQ(directory.names(), before);
  }

  std::string out = directory / "out";
  Bytes large = Bytes(8 * mebibyte);
};

TEST_F(Cancelling, BeforeItStarts) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(engine.seal(Source::memory(plain), out, keys, {}, {stop.get_token()}), Cancelled);
  EXPECT_THAT(directory.names(), testing::IsEmpty());
}

TEST_F(Cancelling, BesideAPipeOrASocketThatIsBlocked) {
  const Pipe pipe = make_pipe("a pipe");
  expect_cancelled(Source::descriptor(pipe.reading.descriptor()), out);
  expect_cancelled(Source::memory(large), Sink::descriptor(pipe.writing.descriptor()));
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const std::array sockets{File(ends[0], "one end"), File(ends[1], "the other")};
  expect_cancelled(Source::memory(large), Sink::descriptor(ends[0]));
}

TEST_F(Cancelling, BesideAFifoThatNobodyOpens) {
  ASSERT_EQ(mkfifo((directory / "fifo").c_str(), 0600), 0);
  expect_cancelled(directory / "fifo", out);
  expect_cancelled(Source::memory(plain), directory / "fifo");
}

TEST_F(Cancelling, BesideAKeyThatNeverArrives) {
  const Pipe pipe = make_pipe("a pipe");
  keys = {.keys = {pipe.reading.path_in_proc()}};
  expect_cancelled(Source::memory(plain), out);
}

TEST_F(Cancelling, BesideACommandThatDoesNotEnd) {
  expect_cancelled(Source::command("exec sleep 1000"), out);
  expect_cancelled(Source::command("exec sleep 1000 >&-"), out);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(Cancelling, BesideAHungWorkerAfterWhichTheEngineStillWorks) {
  engine = Engine(on_local_workers(1));
  sealed(plain);
  kill(only_child(), SIGSTOP);
  expect_cancelled(Source::memory(large), out);
  EXPECT_EQ(opened(Source::memory(sealed(plain)), keys), plain);
}

TEST_F(Cancelling, DuringArgon2) {
  std::stop_source stop;
  const Keys slow{.passphrase = [&] {
    stop.request_stop();
    return typed("words")();
  }};
  EXPECT_THROW(engine.seal(Source::memory(plain), out, slow, {}, {stop.get_token()}), Cancelled);
  EXPECT_THAT(directory.names(), testing::IsEmpty());
}

}  // namespace
}  // namespace counterchain::test
