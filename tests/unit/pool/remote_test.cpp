#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <poll.h>

#include <atomic>
#include <list>

#include "common/crypto/mode/message.hpp"
#include "common/program/log.hpp"
#include "common/wire/address.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/pool/remote_pool.hpp"
#include "tests/support/data.hpp"
#include "worker/server.hpp"

namespace counterchain::test {
namespace {

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

File tcp_socket() { return {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket"}; }

File connect_to(std::uint16_t port) {
  File caller = tcp_socket();
  const sockaddr_in address = loopback(port);
  EXPECT_EQ(
      connect(caller.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  return caller;
}

// Connections to it succeed, and nothing answers them.
struct Listener {
  Listener() {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* name = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(bind(socket.descriptor(), name, size) == 0 && listen(socket.descriptor(), 8) == 0 &&
                getsockname(socket.descriptor(), name, &size) == 0);
    port = ntohs(address.sin_port);
  }

  File socket = tcp_socket();
  std::uint16_t port = 0;
};

// Passes one connection at a time on to a port, and flips one bit, a megabyte into one direction.
class Relay : public Listener {
 public:
  Relay(std::uint16_t target, bool spoils_replies)
      : thread_([=, this](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            if (pollfd caller{socket.descriptor(), POLLIN, 0}; poll(&caller, 1, 10) > 0) {
              const File near(accept(socket.descriptor(), nullptr, nullptr), "the caller");
              const File far = connect_to(target);
              const std::jthread back([&] { pump(far, near, spoils_replies); });
              pump(near, far, !spoils_replies);
            }
          }
        }) {}

 private:
  void pump(const File& from, const File& to, bool spoils) {
    Bytes bytes(64 * kibibyte);
    std::size_t total = 0;
    for (ssize_t count = 0; (count = recv(from.descriptor(), bytes.data(), bytes.size(), 0)) > 0;) {
      constexpr std::size_t place = 1'000'000;
      if (spoils && total <= place && place < total + count && !spoiled_.exchange(true)) {
        bytes[place - total] ^= 1;
      }
      total += count;
      send(to.descriptor(), bytes.data(), count, MSG_NOSIGNAL);
    }
    shutdown(to.descriptor(), SHUT_RDWR);
  }

  std::atomic<bool> spoiled_ = false;
  std::jthread thread_;
};

// A worker's server, on a thread.
class Served {
 public:
  explicit Served(const ServerSettings& settings)
      : server_(settings),
        port(parse_address(server_.endpoint().substr(6)).port),
        thread_([this] { server_.serve_until(stop_.reading.descriptor()); }) {}
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;
  ~Served() { stop_.writing.write(bytes_of("x")); }

 private:
  Server server_;
  Pipe stop_ = make_pipe("the stop signal");

 public:
  std::uint16_t port;

 private:
  std::jthread thread_;
};

class Remote : public testing::Test {
 protected:
  Remote() {
    log::set_level(Notice::caution);
    allow(boss);
  }

  void allow(const Secret& key) const {
    write_file(scratch / "allow",
               bytes_of(public_key_to_text(KeyKind::node_public, public_key_of(key.view()))));
  }

  std::uint16_t serve(std::uint16_t port = 0) {
    return servers
        .emplace_back(
            ServerSettings{fmt::format("tcp://127.0.0.1:{}", port), 2, hand, scratch / "allow"})
        .port;
  }

  WorkerAddress at(std::uint16_t port, std::string_view host = "127.0.0.1") const {
    return {.name = fmt::format("{}:{}", host, port), .key = public_key_of(hand.view())};
  }

  static JobStats run_job(Pool& pool, const std::function<void()>& once_under_way = {}) {
    std::atomic<std::uint64_t> done = 0;
    const Caller caller{.on_pulse = [&] {
      if (done != 0 && once_under_way) {
        once_under_way();
      }
    }};
    const RawMessage raw{Scheme(), Secret(seeded_bytes(32, 1)), seeded_bytes(16, 2)};
    const Bytes plaintext = seeded_bytes(3 * mebibyte + 5, 3);
    MemoryInput input(plaintext);
    MemoryOutput output;
    JobStats stats = run_raw(
        raw, Direction::encrypt,
        {input, output, pool, {.task_size = 100'000, .bytes_done = &done, .caller = caller}});
    EXPECT_TRUE(output.bytes() == encrypt_message({raw.scheme, raw.key.view(), raw.iv}, plaintext));
    return stats;
  }

  ScratchDirectory scratch;
  Secret boss = Secret::random(32);
  Secret hand = Secret::random(32);
  std::list<Served> servers;
};

TEST_F(Remote, SeveralCoordinatorsShareSeveralServers) {
  const std::vector workers{at(serve()), at(serve(), "localhost")};
  std::array<std::jthread, 3> coordinators;
  for (std::jthread& coordinator : coordinators) {
    coordinator = std::jthread([&] {
      RemotePool pool(workers, boss);
      pool.require_a_worker(30, Stragglers::are_waited_for);
      EXPECT_GT(run_job(pool).nodes[1].tasks, 0);
    });
  }
}

TEST_F(Remote, AChainsStatesServeOnlyTheirOwnJobAndConnection) {
  const std::uint16_t port = serve();
  const auto runs = [](Pool& pool, std::uint64_t job, std::uint64_t number) {
    const Spans work{.pieces = {{16}},
                     .states = std::vector<Secret>(number == 0 ? 1 : 0, Secret(16)),
                     .payload = {Buffer::copied(Bytes(16))},
                     .place = ChainPlace{0, number}};
    pool.send(0, {job, number, 1}, std::make_shared<Task>(Task{.key = Secret(32), .work = work}));
    const std::optional<Event> event = pool.wait(30);
    return event && std::holds_alternative<Result>(event->reply.outcome);
  };
  RemotePool one({at(port)}, boss);
  RemotePool other({at(port)}, boss);
  one.require_a_worker(30, Stragglers::are_waited_for);
  other.require_a_worker(30, Stragglers::are_waited_for);
  EXPECT_TRUE(runs(one, 7, 0));
  EXPECT_FALSE(runs(other, 7, 1));
  EXPECT_TRUE(runs(one, 7, 1));
  EXPECT_FALSE(runs(one, 8, 2));
  EXPECT_FALSE(runs(one, 7, 2));
  EXPECT_TRUE(runs(one, 9, 0));
  one.end_job();
  EXPECT_FALSE(runs(one, 9, 1));
}

TEST_F(Remote, AJobGoesOnWithAServerThatComesBack) {
  const std::uint16_t port = serve();
  RemotePool pool({at(port)}, boss);
  pool.require_a_worker(30, Stragglers::are_waited_for);
  bool restarted = false;
  run_job(pool, [&] {
    if (!std::exchange(restarted, true)) {
      servers.clear();
      serve(port);
    }
  });
}

TEST_F(Remote, ADamagedFrameCostsARetryInEitherDirection) {
  const std::uint16_t port = serve();
  for (const bool spoils_replies : {false, true}) {
    const Relay relay(port, spoils_replies);
    RemotePool pool({at(relay.port)}, boss);
    pool.require_a_worker(30, Stragglers::are_waited_for);
    EXPECT_GT(run_job(pool).retries, 0);
  }
}

TEST_F(Remote, AKeyThatWasRefusedIsTriedAgain) {
  allow(hand);
  const std::uint16_t port = serve();
  RemotePool pool({at(port)}, boss);
  pool.settle(30);
  EXPECT_THAT(pool.nodes()[0].problem, testing::HasSubstr("refuses this coordinator's key"));
  servers.clear();
  allow(boss);
  serve(port);
  run_job(pool);
}

TEST_F(Remote, OnlyTheNewestStrangersStayConnected) {
  const std::uint16_t port = serve();
  RemotePool known({at(port)}, boss);
  known.require_a_worker(30, Stragglers::are_waited_for);
  std::vector<File> strangers(3 * Lobby::capacity);
  std::ranges::generate(strangers, [&] { return connect_to(port); });
  RemotePool later({at(port)}, boss);
  EXPECT_EQ(run_job(known).retries + run_job(later).retries, 0);
  const auto is_connected = [](const File& stranger) {
    pollfd end{stranger.descriptor(), POLLRDHUP, 0};
    return poll(&end, 1, 0) == 0;
  };
  EXPECT_LE(std::ranges::count_if(strangers, is_connected), Lobby::capacity);
}

TEST_F(Remote, AJobStartsWithoutASilentWorker) {
  const Listener silent;
  RemotePool pool({at(silent.port), at(serve())}, boss);
  pool.require_a_worker(30, Stragglers::join_later);
  EXPECT_FALSE(pool.nodes()[0].up);
  EXPECT_EQ(run_job(pool).retries, 0);
}

}  // namespace
}  // namespace counterchain::test
