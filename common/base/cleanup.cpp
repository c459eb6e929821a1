#include "common/base/cleanup.hpp"

#include <pthread.h>
#include <unistd.h>

#include <utility>

namespace counterchain {

Cleanup::Cleanup(Cleanups* list, std::function<void()> undo) : undo_(std::move(undo)), list_(list) {
  if (list_ != nullptr) {
    const SignalsHeld held;
    entry_ = list_->insert(list_->begin(), undo_);
  }
}

Cleanup::Cleanup(Cleanup&& other) noexcept { *this = std::move(other); }

Cleanup& Cleanup::operator=(Cleanup&& other) noexcept {
  undo_.swap(other.undo_);
  std::swap(list_, other.list_);
  std::swap(entry_, other.entry_);
  return *this;
}

Cleanup::~Cleanup() {
  if (undo_) {
    const SignalsHeld held;
    undo_();
    cancel();
  }
}

Cleanup Cleanup::remove(Cleanups* list, const std::string& path) {
  return {list, [path] {
            if (unlink(path.c_str()) != 0) {
              rmdir(path.c_str());
            }
          }};
}

void Cleanup::cancel() {
  undo_ = nullptr;
  if (Cleanups* list = std::exchange(list_, nullptr)) {
    const SignalsHeld held;
    list->erase(entry_);
  }
}

SignalsHeld::SignalsHeld() {
  sigset_t all{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before_);
}

SignalsHeld::~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace counterchain
