// An EnvLink speaks the JSON lines of `fedsched env`, which docs/python.md defines.
#pragma once

#include <iosfwd>
#include <optional>

#include "common/inference/decider.hpp"
#include "experiments/metrics/metrics_recorder.hpp"

namespace fedsched {

struct EnvRequest {
  enum class Kind : std::uint8_t { kReset, kAction, kEnd };

  Kind kind = Kind::kEnd;
  /// The seed or the action. It is empty if a reset has no seed, or an action is not a whole number from 0.
  std::optional<std::uint64_t> value = std::nullopt;
};

/// An EnvStep is the answer to a reset or an action.
struct EnvStep {
  const Choice* choice = nullptr;
  double reward = 0;
  /// Seconds since the first submission, and since the last step.
  double time = 0;
  double elapsed = 0;
  std::int64_t invalid_actions = 0;
  bool truncated = false;
  /// Set once every job has ended.
  const Metrics* metrics = nullptr;
};

class EnvLink {
 public:
  /// The streams must outlive the link.
  EnvLink(std::istream& in, std::ostream& out) : in_(in), out_(out) {}

  /// Waits for the next request. A line that is none gets an error as its answer.
  EnvRequest receive();
  void greet(const ChoiceLayout& layout);
  void answer(const EnvStep& step);
  void refuse(std::string_view reason);

 private:
  void send(std::string_view line);

  std::istream& in_;
  std::ostream& out_;
  std::string line_;
};

}  // namespace fedsched
