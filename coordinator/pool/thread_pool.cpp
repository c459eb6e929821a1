#include "coordinator/pool/thread_pool.hpp"

#include <fmt/core.h>

#include <thread>

#include "common/base/host.hpp"
#include "common/base/version.hpp"
#include "common/task/chain_ends.hpp"
#include "common/task/queue.hpp"

namespace counterchain {
namespace {

class ThreadPool final : public Pool {
 public:
  ThreadPool(unsigned threads, Caller caller) : caller_(std::move(caller)), runners_(threads) {
    for (unsigned number = 1; number <= threads; ++number) {
      nodes_.push_back(
          {.name = "thread-" + std::to_string(number), .build = std::string(build_hash())});
    }
  }

  ~ThreadPool() override {
    for (Runner& runner : runners_) {
      runner.inbox.close();
    }
  }

  PoolTraits traits() const override {
    return {.placement = "threads",
            .transport = "memory",
            .reaches_storage = true,
            .is_in_process = true};
  }
  const std::vector<Node>& nodes() const override { return nodes_; }

  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    Runner& runner = runners_[node];
    if (runner.thread.joinable() || start_thread(node)) {
      runner.inbox.push({ticket, std::move(task)});
    } else {
      replies_.push({Event::Kind::replied, node, runner.ends.answer(ticket, *task)});
    }
    ++unanswered_;
  }

  std::optional<Event> wait(double seconds) override {
    std::optional<Event> event = replies_.pop_within(seconds);
    unanswered_ -= event ? 1 : 0;
    return event;
  }

  void end_job() noexcept override {
    for (Runner& runner : runners_) {
      unanswered_ -= runner.inbox.clear();
    }
    for (; unanswered_ != 0; --unanswered_) {
      replies_.pop();
    }
    for (Runner& runner : runners_) {
      runner.ends.wipe();
    }
  }

 private:
  struct Runner {
    Queue<std::pair<Ticket, std::shared_ptr<const Task>>> inbox;
    ChainEnds ends;
    std::jthread thread;
  };

  // Under a limit on threads or memory, the caller's thread stands in.
  bool start_thread(std::size_t node) {
    try {
      runners_[node].thread = std::jthread([this, node] { serve(node); });
      return true;
    } catch (const std::system_error& error) {
      if (!std::exchange(warned_, true)) {
        caller_.tell(Notice::warning,
                     fmt::format("fewer than {} threads could be started; {}", runners_.size(),
                                 limit_behind(error.code().value())));
      }
      return false;
    }
  }

  void serve(std::size_t node) {
    Runner& runner = runners_[node];
    while (const auto work = runner.inbox.pop()) {
      replies_.push({Event::Kind::replied, node, runner.ends.answer(work->first, *work->second)});
    }
  }

  Caller caller_;
  std::vector<Node> nodes_;
  std::size_t unanswered_ = 0;
  bool warned_ = false;
  Queue<Event> replies_;
  std::vector<Runner> runners_;
};

}  // namespace

std::unique_ptr<Pool> make_thread_pool(unsigned threads, const Caller& caller) {
  return std::make_unique<ThreadPool>(threads, caller);
}

}  // namespace counterchain
