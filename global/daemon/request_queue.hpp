#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "common/base/descriptor.hpp"
#include "global/daemon/live_global_agent.hpp"

namespace fedsched {

/// Where other threads hand work to the one that has the LiveGlobalAgent. Changes that come together share a
/// commit.
class RequestQueue {
 public:
  using Work = std::function<void(LiveGlobalAgent&, Time now)>;

  struct Call {
    enum class Kind : std::uint8_t { kRead, kChange, kSubmission };

    Kind kind;
    Work work;
    std::promise<void> done = {};
  };

  RequestQueue();

  /// Returns once the work is done and, unless it only reads, committed. Throws what the work throws, or a
  /// Rejection.
  void call(Call::Kind kind, Work work);
  /// A call that only reads, and returns what `look(agent, now)` does.
  template <class Look>
  auto read(const Look& look) {
    std::invoke_result_t<const Look&, LiveGlobalAgent&, Time> result;
    call(Call::Kind::kRead, [&](LiveGlobalAgent& agent, Time now) { result = look(agent, now); });
    return result;
  }

  // For the coordinator's thread:

  /// It can be read while there are calls.
  [[nodiscard]] int descriptor() const { return bell_.get(); }
  std::vector<Call> take();
  /// Refuses all calls from now on.
  void close();

 private:
  Descriptor bell_;
  std::mutex mutex_;
  std::vector<Call> calls_;
  bool closed_ = false;
};

}  // namespace fedsched
