#include "cli/offline/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "common/base/text.hpp"

namespace fedsched {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";
constexpr std::chrono::milliseconds kRedraw(250);

/// "replaying [####------]  42%  4,200,000 of 10,000,000 instances, about 12 s left", after `elapsed`
/// seconds.
std::string progress_line(std::string_view activity, std::int64_t done, std::int64_t total,
                          std::string_view unit, double elapsed) {
  const double share = static_cast<double>(done) / static_cast<double>(total);
  std::string line = fmt::format("{} [{:-<10}] {:3.0f}%  {} of {}", activity,
                                 std::string(static_cast<std::size_t>(10 * std::min(share, 1.0)), '#'),
                                 std::floor(100 * share), with_commas(done), counted(total, unit));
  if (done == 0) return line;
  const double left = std::ceil(elapsed * (1 - share) / share);
  return line + (left < 120 ? fmt::format(", about {} s left", left)
                            : fmt::format(", about {:.0f} min left", left / 60));
}

}  // namespace

Progress::Progress(std::string activity, std::int64_t total, std::string unit)
    : activity_(std::move(activity)),
      total_(total),
      unit_(std::move(unit)),
      terminal_(::isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (drawn_ != start_) std::fputs(kClearLine, stderr);
}

void Progress::advance(std::int64_t count) {
  if (!terminal_) return;
  const std::scoped_lock lock(mutex_);
  done_ += count;
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < kRedraw) return;
  drawn_ = now;
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  fmt::print(stderr, "{}{}", kClearLine, progress_line(activity_, done_, total_, unit_, elapsed));
}

}  // namespace fedsched
