#include "coordinator/archive/lease.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "coordinator/archive/lease_watch.hpp"

namespace counterchain {

// Whoever removes the file or vouches for it first has a sign of its own, and then finds no other's
// or has kept its own all along. So no two do that at once.
class Lease::Hold {
 public:
  Hold(const fs::path& file, std::string subject) : files_(file), subject_(std::move(subject)) {}

  const LeaseFiles& files() const { return files_; }
  bool is_in_a_forked_child() const { return getpid() != process_; }

  // Returns false if another has come between. Signals must be held.
  bool take(const LeaseSighting& abandoned) {
    if (!make_sign(sign_)) {
      throw_system_error("cannot create " + files_.file().string());
    }
    Cleanup sign_removal = Cleanup::remove(nullptr, sign_);
    if (abandoned.text && !clear(abandoned)) {
      return false;
    }
    const char* path = files_.file().c_str();
    File file(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path);
    if (file.descriptor() < 0) {
      if (errno == EEXIST) {
        return false;
      }
      throw_system_error("cannot create " + files_.file().string());
    }
    Cleanup removal = Cleanup::remove(nullptr, path);
    file.write(bytes_of(lease_text(label_)));
    file.close();
    // Of those that were killed before they had the file, or after.
    for (const std::string& sign : files_.signs()) {
      if (is_anothers_sign(sign)) {
        unlink((files_.directory() / sign).c_str());
      }
    }
    removal.cancel();
    sign_removal.cancel();
    return true;
  }

  // Signals must be held, so that the thread takes none.
  void start_renewing() {
    try {
      renewer_ = std::thread([this] {
        std::unique_lock lock(mutex_);
        while (!wake_.wait_for(lock, std::chrono::seconds(1), [&] { return must_stop_; })) {
          renew();
        }
      });
    } catch (const std::system_error&) {
      // Under a limit on threads it is renewed only when it is required, which is as safe.
      return;
    }
  }

  void stop_renewing() {
    if (renewer_.joinable()) {
      {
        const std::scoped_lock lock(mutex_);
        must_stop_ = true;
      }
      wake_.notify_one();
      renewer_.join();
    }
  }

  void require_held() {
    const SignalsHeld held;
    const std::scoped_lock lock(mutex_);
    if (renew()) {
      return;
    }
    if (is_over_) {
      throw Error(Failure::io, "another run has taken the lock of " + subject_,
                  "run this again when that has ended");
    }
    throw_system_error("cannot renew " + files_.file().string());
  }

  // Safe in a signal handler, as is all that it calls. If the storage hangs, the lease runs out.
  void release() {
    constexpr int rounds_of_patience = 1000;
    for (int round = 0; round < rounds_of_patience && !is_in_a_forked_child(); ++round) {
      if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
        // Where nothing can be renamed, the file is still better removed.
        if (renew() || (!is_over_ && has_own_text())) {
          unlink(files_.file().c_str());
        }
        unlink(sign_.c_str());
        is_over_ = true;
        return;
      }
      poll(nullptr, 0, 2);
    }
  }

 private:
  static constexpr std::size_t count_digits = 8;

  static bool make_sign(const std::string& path) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return descriptor >= 0 && close(descriptor) == 0;
  }

  bool is_anothers_sign(std::string_view name) const {
    return name.starts_with(files_.sign_start()) && !name.starts_with(sign_start_);
  }

  bool clear(const LeaseSighting& abandoned) const {
    for (const std::string& sign : abandoned.signs) {
      if (const fs::path path = files_.directory() / sign; unlink(path.c_str()) != 0) {
        // It has just been renewed, or another contender was quicker.
        if (errno == ENOENT || errno == ESTALE) {
          return false;
        }
        throw_system_error("cannot remove " + path.string());
      }
    }
    const LeaseSighting now = files_.look();
    if (now.text != abandoned.text ||
        std::ranges::any_of(now.signs, std::bind_front(&Hold::is_anothers_sign, this))) {
      return false;
    }
    remove_file(files_.file());
    return true;
  }

  // If it fails, either the lease is over or errno says why.
  bool renew() { return !is_over_ && move_sign() && has_own_text(); }

  bool move_sign() {
    fmt::format_to(&next_sign_[next_sign_.rfind('.') - count_digits], "{:08x}", count_ + 1);
    const bool has_moved = rename(sign_.c_str(), next_sign_.c_str()) == 0;
    if (!has_moved && (errno == ENOSPC || errno == EDQUOT)) {
      // Even a name may need room, and a prune must be able to make some.
      return File(open(sign_.c_str(), O_RDONLY | O_CLOEXEC), {}).descriptor() >= 0 ||
             make_sign_again();
    }
    if (!has_moved) {
      return make_sign_again();
    }
    count_move();
    return true;
  }

  void count_move() {
    sign_.swap(next_sign_);
    ++count_;
  }

  // After a call on the sign has failed. A sweep may have taken it, and NFS may also fail a rename
  // that it has carried out.
  bool make_sign_again() {
    if ((errno != ENOENT && errno != ESTALE) || !has_own_text() || !make_sign(next_sign_)) {
      return false;
    }
    count_move();
    const File directory(open(files_.directory().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), {});
    const std::optional<bool> has_rival = any_name_in<4 * kibibyte>(
        directory.descriptor(), std::bind_front(&Hold::is_anothers_sign, this));
    is_over_ = has_rival.value_or(true);
    return !is_over_;
  }

  bool has_own_text() {
    const File file(open(files_.file().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), {});
    std::array<char, 256> text{};
    const ssize_t size =
        file.descriptor() < 0 ? -1 : read(file.descriptor(), text.data(), text.size());
    is_over_ = size < 0 ? errno == ENOENT || errno == ESTALE
                        : !std::string_view(text.data(), size).starts_with(text_start_);
    return size >= 0 && !is_over_;
  }

  LeaseFiles files_;
  std::string subject_;
  pid_t process_ = getpid();
  std::string label_ = new_holder_label();
  std::string text_start_ = lease_text_start(label_);
  std::string sign_start_ = files_.sign_start(label_);

  // It guards all below. No thread that holds it takes a signal.
  std::mutex mutex_;
  std::string sign_ = files_.directory() / (sign_start_ + std::string(count_digits, '0') + ".tmp");
  std::string next_sign_ = sign_;
  std::uint32_t count_ = 0;
  // It is lost or released.
  bool is_over_ = false;
  bool must_stop_ = false;
  std::condition_variable wake_;
  std::thread renewer_;
};

Lease::Lease(const fs::path& file, const std::string& subject, const Caller& caller)
    : hold_(std::make_unique<Hold>(file, subject)) {
  LeaseWatch watch(hold_->files(), subject, caller);
  for (LeaseSighting abandoned;; abandoned = watch.until_free()) {
    if (const SignalsHeld held; hold_->take(abandoned)) {
      release_ = Cleanup(caller.cleanups, [hold = hold_.get()] { hold->release(); });
      hold_->start_renewing();
      return;
    }
    was_taken_over_ = true;
  }
}

Lease::~Lease() {
  if (hold_->is_in_a_forked_child()) {
    // The lease is the parent's, and its thread is not here to be joined.
    release_.cancel();
    [[maybe_unused]] const Hold* const left = hold_.release();
  } else {
    hold_->stop_renewing();
  }
}

void Lease::require_held() { hold_->require_held(); }

}  // namespace counterchain
