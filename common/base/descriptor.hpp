#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace fedsched {

/// A Descriptor owns a file descriptor and closes it on destruction. -1 stands for none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Returns the result of a system call. If that is negative, it throws std::system_error with `errno`.
template <class Result>
Result checked(Result result, const std::string& failure) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), failure);
  return result;
}

}  // namespace fedsched
