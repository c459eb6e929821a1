#include "coordinator/archive/progress.hpp"

#include <fcntl.h>

#include <algorithm>
#include <condition_variable>
#include <thread>

#include <fmt/core.h>
#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/staging.hpp"

namespace counterchain {

void RestoreProgress::add(std::uint64_t start, std::uint64_t end) {
  auto next = done.upper_bound(start);
  if (next != done.begin() && std::prev(next)->second >= start) {
    start = (--next)->first;
  }
  for (; next != done.end() && next->first <= end; next = done.erase(next)) {
    end = std::max(end, next->second);
  }
  done.emplace(start, end);
}

fs::path progress_in(const fs::path& staging) { return staging / temporary_file_name("progress"); }

// After a hash, numbers of eight bytes: the stage, then the ranges and the entries, each after
// their count. Then texts, each ended by a zero.
RestoreProgress read_progress(const fs::path& staging, const Digest& seal) {
  const Bytes bytes = or_nothing(
      [&] { return first_bytes_of(progress_in(staging), size_of_file(progress_in(staging))); });
  ByteView rest = ByteView(bytes).subspan(std::min(bytes.size(), sizeof(Digest)));
  if (!text_of(bytes).starts_with(text_of(sha256({seal, rest})))) {
    return {};
  }
  const auto take = [&] {
    return rest.size() < 8 ? 0 : load_le64(std::exchange(rest, rest.subspan(8)).data());
  };
  RestoreProgress progress{.is_naming = take() == 1};
  for (std::uint64_t ranges = take(); ranges != 0 && rest.size() >= 16; --ranges) {
    const std::uint64_t start = take();
    progress.add(start, take());
  }
  for (std::uint64_t entries = take(); entries != 0 && rest.size() >= 8; --entries) {
    progress.doubted.insert(static_cast<std::uint32_t>(take()));
  }
  for (std::string_view texts = text_of(rest); !texts.empty();) {
    const std::string what(take_name(texts));
    progress.shortfalls[what] = take_name(texts);
  }
  return progress;
}

void write_progress(const RestoreProgress& progress, const fs::path& staging, const Digest& seal) {
  Bytes bytes(sizeof(Digest));
  const auto put = [&](std::uint64_t number) {
    bytes.resize(bytes.size() + 8);
    store_le64(number, &bytes[bytes.size() - 8]);
  };
  put(progress.is_naming ? 1 : 0);
  put(progress.done.size());
  for (const auto& [start, end] : progress.done) {
    put(start);
    put(end);
  }
  put(progress.doubted.size());
  std::ranges::for_each(progress.doubted, put);
  for (const auto& [what, example] : progress.shortfalls) {
    append(bytes, bytes_of(fmt::format("{1}{0}{2}{0}", '\0', what, example)));
  }
  copy_bytes(sha256({seal, ByteView(bytes).subspan(sizeof(Digest))}), bytes);
  // With this name, one that a kill leaves goes with the rest.
  const fs::path next = staging / temporary_file_name(std::string(staged_label) + "progress");
  File file(open(next.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600), next);
  if (file.descriptor() < 0) {
    throw_system_error("cannot create " + file.name());
  }
  file.write(bytes);
  file.close();
  if (rename(next.c_str(), progress_in(staging).c_str()) != 0) {
    throw_system_error("cannot create " + progress_in(staging).string());
  }
}

bool sync_all(const Volumes& volumes) {
  return std::ranges::count_if(volumes, std::not_fn(sync_file_system)) == 0;
}

struct Checkpoints::State {
  std::function<void(const RestoreProgress&)> write;
  RestoreProgress progress;
  Volumes volumes;
  std::mutex mutex{};
  std::condition_variable changed{};
  bool has_news = false;
  bool has_ended = false;
  // Held while the record is written, and to end.
  std::mutex writing{};

  void record_until_ended() {
    const double began = wall_seconds();
    std::unique_lock lock(mutex);
    for (;;) {
      // A sync holds the writers up, so a long job makes few.
      const std::chrono::duration<double> pause(
          std::clamp((wall_seconds() - began) / 4, 0.2, 10.0));
      changed.wait_for(lock, pause, [&] { return has_ended; });
      changed.wait(lock, [&] { return has_ended || has_news; });
      if (has_ended) {
        return;
      }
      has_news = false;
      const RestoreProgress stored = progress;
      lock.unlock();
      if (!sync_all(volumes)) {
        return;
      }
      record(stored);
      lock.lock();
    }
  }

  void record(const RestoreProgress& stored) {
    const std::scoped_lock lock(writing);
    // Without it, the next run only has more to do.
    or_nothing([&] { return !has_ended && (write(stored), true); });
  }
};

Checkpoints::Checkpoints(std::function<void(const RestoreProgress&)> record, RestoreProgress start,
                         Volumes volumes)
    : state_(new State{std::move(record), std::move(start), std::move(volumes)}) {
  try {
    const SignalsHeld held;
    std::thread(&State::record_until_ended, state_).detach();
  } catch (const std::system_error&) {
    // Under a limit on threads, there is no record.
    return;
  }
}

Checkpoints::~Checkpoints() {
  const std::scoped_lock lock(state_->writing, state_->mutex);
  state_->has_ended = true;
  state_->changed.notify_one();
}

void Checkpoints::note_done(std::uint64_t start, std::uint64_t end,
                            std::map<std::string, std::string> shortfalls) {
  const std::scoped_lock lock(state_->mutex);
  state_->progress.shortfalls = std::move(shortfalls);
  state_->progress.add(start, end);
  state_->has_news = true;
  state_->changed.notify_one();
}

void Checkpoints::doubt(std::uint32_t entry) {
  const std::scoped_lock lock(state_->mutex);
  state_->progress.doubted.insert(entry);
}

}  // namespace counterchain
