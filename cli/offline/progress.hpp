#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace fedsched {

/// A Progress is a line on standard error that follows a long run, and is erased on destruction. It shows
/// only on a terminal. Any thread may call `advance`.
class Progress {
 public:
  Progress(std::string activity, std::int64_t total, std::string unit);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(std::int64_t count);

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  std::int64_t total_;
  std::string unit_;
  bool terminal_;
  std::mutex mutex_;
  std::int64_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace fedsched
