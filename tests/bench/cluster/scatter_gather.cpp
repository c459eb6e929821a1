// Encrypts a message with our kernels, spread by MPI's scatter and gather. Rank 0 holds the data
// and only deals it out, as our coordinator does. For each PIECE, it prints the median seconds of
// five runs after a warm-up. A rank gets that many bytes at a time, or with 0 its whole share.
// Usage: mpirun ... scatter_gather CIPHER MODE KERNEL BYTES AHEAD PIECE...

#include <fmt/core.h>
#include <mpi.h>
#include <poll.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "common/base/clock.hpp"
#include "common/base/error.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"
#include "common/crypto/mode/message.hpp"

namespace counterchain {
namespace {

constexpr int root = 0;
constexpr std::size_t timed_runs = 5;

// Open MPI polls while it waits, even when told to yield. That would take the CPU from other hosts
// of the lab, and use up a capped host's share.
class Sleeper {
 public:
  // Only knows the connections that are open by now.
  Sleeper() {
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      if (entry.is_socket()) {
        sockets_.push_back({.fd = std::stoi(entry.path().filename()), .events = POLLIN});
      }
    }
  }

  void wait(MPI_Request& request) {
    // A test takes one step, and some steps follow from the last with no new data.
    constexpr int tests_between_sleeps = 3;
    // Room to send wakes nobody, but a socket holds more than this much of the link's time.
    constexpr int longest_sleep_ms = 1;
    int done = 0;
    for (int tests = 0; done == 0; ++tests) {
      if (tests != 0 && tests % tests_between_sleeps == 0) {
        poll(sockets_.data(), sockets_.size(), longest_sleep_ms);
      }
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
  }

 private:
  std::vector<pollfd> sockets_;
};

// One scatter and its gather: each rank's part of the message.
struct Deal {
  std::vector<int> sizes;
  std::vector<int> offsets;
  MPI_Request scattered = MPI_REQUEST_NULL;
  MPI_Request gathered = MPI_REQUEST_NULL;
};

Bytes random_bytes(std::size_t size) {
  Bytes bytes(size);
  std::ranges::generate(bytes, std::independent_bits_engine<std::mt19937, 8, unsigned>());
  return bytes;
}

class Rank {
 public:
  Rank(const MessageSettings& settings, std::size_t size, std::size_t ahead)
      : settings_(settings),
        keyed_(settings.scheme, settings.key, settings.kernel),
        ahead_(ahead),
        output_(size) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    // All ranks must start a communicator's collectives in one order.
    MPI_Comm_dup(MPI_COMM_WORLD, &gathers_);
    if (is_root()) {
      plaintext_ = random_bytes(size);
      expected_ = encrypt_message(settings, plaintext_);
    }
  }

  bool is_root() const { return rank_ == root; }

  // Only the root's result means anything.
  double median_seconds(std::size_t piece) {
    std::vector<Deal> deals = cut(piece);
    // The warm-up also opens the connections.
    time_once(deals);
    sleeper_ = Sleeper();
    std::array<double, timed_runs> seconds{};
    std::ranges::generate(seconds, [&] { return time_once(deals); });
    std::ranges::sort(seconds);
    return seconds[timed_runs / 2];
  }

 private:
  std::vector<Deal> cut(std::size_t piece) const {
    const std::size_t size = output_.size();
    const std::size_t block = settings_.scheme.cipher().block_size;
    const std::size_t hosts = ranks_ - 1;
    const std::size_t count = piece == 0 ? 1 : divide_rounding_up(size, piece * hosts);
    const auto start_of = [&](std::size_t part) {
      return static_cast<int>(size / block * part / (count * hosts) * block);
    };
    std::vector<Deal> deals(count, {.sizes = {0}, .offsets = {0}});
    for (std::size_t part = 0; part < count * hosts; ++part) {
      deals[part / hosts].sizes.push_back(start_of(part + 1) - start_of(part));
      deals[part / hosts].offsets.push_back(start_of(part));
    }
    return deals;
  }

  double time_once(std::vector<Deal>& deals) {
    if (is_root()) {
      std::ranges::fill(output_, 0);
    }
    MPI_Request all_ready = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &all_ready);
    sleeper_.wait(all_ready);
    const double start = wall_seconds();
    if (is_root()) {
      deal_out(deals);
    } else {
      encrypt_parts(deals);
    }
    for (Deal& deal : deals) {
      sleeper_.wait(deal.scattered);
      sleeper_.wait(deal.gathered);
    }
    const double seconds = wall_seconds() - start;
    if (is_root() && output_ != expected_) {
      throw Error(Failure::workers, "the gathered bytes are wrong");
    }
    return seconds;
  }

  void deal_out(std::vector<Deal>& deals) {
    for (std::size_t index = 0; index < deals.size(); ++index) {
      if (index >= ahead_) {
        sleeper_.wait(deals[index - ahead_].gathered);
      }
      start_gather(deals[index]);
      start_scatter(deals[index]);
    }
  }

  void encrypt_parts(std::vector<Deal>& deals) {
    const Secret first_state = keyed_.plan_encryption(settings_.iv, output_.size()).spans[0].state;
    std::size_t started = 0;
    for (std::size_t index = 0; index < deals.size(); ++index) {
      for (; started < std::min(index + ahead_, deals.size()); ++started) {
        start_scatter(deals[started]);
      }
      Deal& deal = deals[index];
      sleeper_.wait(deal.scattered);
      Secret state = first_state;
      keyed_.skip(state.writable(), deal.offsets[rank_], {});
      const Span span{own_part(deal), own_part(deal), state.writable()};
      std::ignore = keyed_.run(Direction::encrypt, {&span, 1});
      start_gather(deal);
    }
  }

  MutableBytes own_part(const Deal& deal) {
    return MutableBytes(output_).subspan(deal.offsets[rank_], deal.sizes[rank_]);
  }

  void start_scatter(Deal& deal) {
    MPI_Iscatterv(plaintext_.data(), deal.sizes.data(), deal.offsets.data(), MPI_BYTE,
                  is_root() ? MPI_IN_PLACE : own_part(deal).data(), deal.sizes[rank_], MPI_BYTE,
                  root, MPI_COMM_WORLD, &deal.scattered);
  }

  void start_gather(Deal& deal) {
    MPI_Igatherv(is_root() ? MPI_IN_PLACE : own_part(deal).data(), deal.sizes[rank_], MPI_BYTE,
                 output_.data(), deal.sizes.data(), deal.offsets.data(), MPI_BYTE, root, gathers_,
                 &deal.gathered);
  }

  MessageSettings settings_;
  KeyedScheme keyed_;
  // How many deals may be out at once.
  std::size_t ahead_;
  int rank_ = 0;
  int ranks_ = 0;
  MPI_Comm gathers_ = MPI_COMM_NULL;
  Sleeper sleeper_;
  Bytes plaintext_;
  Bytes expected_;
  Bytes output_;
};

void time_pieces(const std::vector<std::string>& arguments) {
  if (arguments.size() < 6) {
    throw Error(Failure::usage, "give CIPHER MODE KERNEL BYTES AHEAD PIECE...");
  }
  const Scheme scheme({.cipher = arguments[0], .mode = arguments[1]});
  const Bytes key = random_bytes(scheme.cipher().key_size);
  const Bytes iv = random_bytes(scheme.sizes().least_iv);
  Rank rank({scheme, key, iv, Padding::none, arguments[2]}, std::stoul(arguments[3]),
            std::stoul(arguments[4]));
  for (const std::string& piece : std::span(arguments).subspan(5)) {
    const double seconds = rank.median_seconds(std::stoul(piece));
    if (rank.is_root()) {
      fmt::print("{} {:.6f}\n", piece, seconds);
    }
  }
}

}  // namespace
}  // namespace counterchain

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    counterchain::time_pieces({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
