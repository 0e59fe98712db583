#include "global/daemon/request_queue.hpp"

#include <sys/eventfd.h>
#include <thread>
#include "common/base/clock.hpp"

namespace fedsched {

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
