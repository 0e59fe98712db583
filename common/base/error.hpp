#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fedsched {

/// An InputError reports bad usage or input, which the user can put right. Its message names the value and
/// the fix. The program exits with 2 for an InputError, and with 1 for every other exception.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  InputError(std::string_view file, std::int64_t line, std::string_view message)
      : std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + std::string(message)) {}
};

/// Interrupted is thrown when the user asks a run to stop, as with Ctrl-C.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(const char* message = "interrupted") : std::runtime_error(message) {}
};

/// Throws std::logic_error for a bug, such as a policy that names a node where the task does not fit.
inline void require(bool condition, const char* expectation) {
  if (!condition) [[unlikely]] {
    throw std::logic_error(std::string("internal error: expected that ") + expectation);
  }
}

}  // namespace fedsched
