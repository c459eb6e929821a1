#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace slow_mount {

// Gives a system call's result, or throws its error.
template <typename Result>
Result checked(Result result, const char* what = "") {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), what);
  }
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number, const char* what = "") : number_(checked(number, what)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int operator*() const { return number_; }

 private:
  int number_;
};

}  // namespace slow_mount
