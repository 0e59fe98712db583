#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "common/base/descriptor.hpp"
#include "global/daemon/live_global_agent.hpp"

namespace fedsched {

/// A RequestQueue carries API requests from the HTTP threads to the daemon's loop thread, which alone may
/// touch the LiveGlobalAgent. Changes that arrive together share one commit. Any thread but the loop's may
/// use `call`, `read` and `wait_until`, which block.
class RequestQueue {
 public:
  using Work = std::function<void(LiveGlobalAgent&, Time now)>;

  struct Call {
    /// A submission is a change that is also refused while the disk is nearly full.
    enum class Kind : std::uint8_t { kRead, kChange, kSubmission };

    Kind kind;
    Work work;
    std::promise<void> done = {};
  };

  RequestQueue();

  /// Returns once the work is done and, unless it only reads, committed. Throws what the work throws, or a
  /// Rejection.
  void call(Call::Kind kind, Work work);
  /// Makes a call that only reads, and returns the result of `reader(agent, now)`.
  template <class Reader>
  auto read(const Reader& reader) {
    std::invoke_result_t<const Reader&, LiveGlobalAgent&, Time> result;
    call(Call::Kind::kRead, [&](LiveGlobalAgent& agent, Time now) { result = reader(agent, now); });
    return result;
  }

  /// Returns once the condition holds, or after two seconds.
  void wait_until(const std::function<bool(const LiveGlobalAgent&, Time now)>& condition);

  // Only the loop thread may call the rest.

  /// A descriptor to poll, which is readable while calls are waiting.
  [[nodiscard]] int descriptor() const { return wakeup_.get(); }
  /// Returns once calls are waiting, or after so long.
  void wait(Time longest) const;
  std::vector<Call> take();
  /// Rejects the waiting calls and all later ones.
  void close();

 private:
  Descriptor wakeup_;
  std::mutex mutex_;
  std::vector<Call> calls_;
  bool closed_ = false;
};

}  // namespace fedsched
