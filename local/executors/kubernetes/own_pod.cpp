#include "local/executors/kubernetes/own_pod.hpp"

#include <fmt/format.h>

#include <sstream>

#include "common/base/text.hpp"
#include "common/model/pieces.hpp"

namespace fedsched::kubernetes {

std::string pod_name(const RunRequest& request, const std::string& owner) {
  // With the rest, it stays within the 63 letters of a host name.
  constexpr std::size_t kLongestPrefix = 16;
  const auto& [attempt, task, instance, tries] = request.id;
  std::string prefix = lower_case(request.spec->job.name).substr(0, kLongestPrefix);
  std::ranges::replace_if(prefix, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '-');
  prefix = join(split(prefix, "-"), "-");
  return fmt::format("{}-{}-{}-{}-{}-{:08x}", prefix.empty() ? "job" : prefix, whole_of(attempt.job),
                     request.task().position_in_whole.value_or(task), instance, tries,
                     static_cast<std::uint32_t>(stable_hash(fmt::format("{} {}", attempt.number, owner))));
}

std::string run_annotation(const RunId& run) {
  return fmt::format("{} {} {} {} {}", run.attempt.job, run.attempt.number, run.task, run.instance,
                     run.tries);
}

std::optional<RunId> run_of(const Document& pod, const std::string& owner) {
  if (pod.text_at({"metadata", "labels", kOwnerLabel}) != owner) return std::nullopt;
  RunId run;
  std::istringstream annotation(pod.text_at({"metadata", "annotations", kRunAnnotation}));
  annotation >> run.attempt.job >> run.attempt.number >> run.task >> run.instance >> run.tries;
  return annotation ? std::optional(run) : std::nullopt;
}

RunResult lost_result(std::string text) { return {RunResult::Kind::kLost, -1, std::move(text), 0}; }

RunResult result_of(const OwnPod& own, const RunRequest& request, Time end) {
  const PodStatus& status = own.status;
  const std::string reason = status.reason.empty() ? "" : " (" + status.reason + ")";
  RunResult result{RunResult::Kind::kFailed, status.exit_code, "failed" + reason, end};
  if (own.pod.terminating) {
    // A command that is told to stop may well exit with 0.
    result = lost_result("had its pod deleted" + (status.disrupted ? reason : ""));
  } else if (own.pod.phase == "Succeeded") {
    result = {RunResult::Kind::kSucceeded, 0, "exited with status 0", end};
  } else if (status.refused || status.disrupted) {
    result = lost_result((status.refused ? "was refused by its node" : "was evicted") + reason);
  } else if (status.past_deadline && request.program().time_limit != kNever) {
    result = timed_out_result(end, request.program().time_limit);
  } else if (status.exit_code >= 0) {
    result.text = fmt::format("exited with status {}{}", status.exit_code, reason);
  }
  result.end = end;
  return result;
}

}  // namespace fedsched::kubernetes
