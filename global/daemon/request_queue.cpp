#include "global/daemon/request_queue.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <thread>

#include "common/base/clock.hpp"

namespace fedsched {

namespace {

/// Waking a core that has gone idle takes a good part of what a quick disk needs for a commit. So a thread
/// that expects to go on that soon keeps looking for a moment before it sleeps. Returns whether the condition
/// came true.
bool comes_soon(const std::function<bool()>& condition) {
  constexpr Time kLongestLook = 300;
  for (const Time until = boot_time() + kLongestLook; boot_time() < until; std::this_thread::yield()) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace

RequestQueue::RequestQueue()
    : wakeup_(checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an event descriptor")) {}

void RequestQueue::call(Call::Kind kind, Work work) {
  std::future<void> done;
  {
    Call entry{kind, std::move(work)};  // dropping a call breaks its promise, which wakes the caller
    done = entry.done.get_future();
    const std::scoped_lock lock(mutex_);
    if (!closed_) calls_.push_back(std::move(entry));
  }
  ::eventfd_write(wakeup_.get(), 1);
  if (kind == Call::Kind::kSubmission)
    comes_soon([&] { return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  try {
    done.get();
  } catch (const std::future_error&) {
    throw Rejection(Rejection::Kind::kUnavailable, "the global agent is stopping; try again");
  }
}

void RequestQueue::wait_until(const std::function<bool(const LiveGlobalAgent&, Time)>& condition) {
  for (const Time deadline = boot_time() + (2 * kSecond); !read(condition) && boot_time() < deadline;)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

void RequestQueue::wait(Time longest) const {
  pollfd calls{wakeup_.get(), POLLIN, 0};
  if (!comes_soon([&] { return ::poll(&calls, 1, 0) > 0; }))
    ::poll(&calls, 1, static_cast<int>((std::clamp<Time>(longest, 0, kSecond) + 999) / 1000));
}

std::vector<RequestQueue::Call> RequestQueue::take() {
  eventfd_t count = 0;
  ::eventfd_read(wakeup_.get(), &count);
  const std::scoped_lock lock(mutex_);
  return std::exchange(calls_, {});
}

void RequestQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  calls_.clear();
}

}  // namespace fedsched
