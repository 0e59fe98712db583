#include "local/executors/kubernetes/own_pod.hpp"

#include <fmt/format.h>

#include <sstream>

#include "common/base/text.hpp"
#include "common/kubernetes/failure_policy.hpp"
#include "common/model/pieces.hpp"

namespace fedsched::kubernetes {

namespace {

void apply_failure_policy(const TaskProgram& program, const PodStatus& status, RunResult& result) {
  using Handling = RunResult::Handling;
  const std::optional<FailureAction> action = action_for(program.pod_failure_policy, status);
  if (!action) return;
  constexpr std::array kHandlings = {Handling::kIgnore, Handling::kUsual, Handling::kFailInstance,
                                     Handling::kFailJob};
  result.handling = kHandlings.at(static_cast<std::size_t>(*action));
  result.disrupted = result.handling == Handling::kIgnore;
  result.kind = result.disrupted ? RunResult::Kind::kLost : RunResult::Kind::kFailed;
  result.exit_code = status.exit_code;
  if (result.handling > Handling::kUsual) result.text += ", which its podFailurePolicy does not retry";
}

}  // namespace

// A client of the first release names the namespace by a rule on the nodes' labels.
std::string namespace_of(const RunRequest& request, const std::string& usual) {
  if (!request.spec->job.kube_namespace.empty()) return request.spec->job.kube_namespace;
  for (const LabelRule& rule : request.task().selector) {
    if (rule.key == kNamespaceLabel && rule.test == LabelRule::Test::kAmong && !rule.excludes &&
        rule.values.size() == 1)
      return rule.values.front();
  }
  return usual;
}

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

RunResult disrupted_result(std::string text) {
  RunResult result = lost_result(std::move(text));
  result.disrupted = true;
  return result;
}

RunResult rejected_result(std::string text, Time patience) {
  RunResult result{RunResult::Kind::kRejected, -1, std::move(text), 0};
  result.patience = patience;
  return result;
}

RunResult result_of(const OwnPod& own, const RunRequest& request, Time end) {
  const PodStatus& status = own.status;
  const std::string reason = status.reason.empty() ? "" : " (" + status.reason + ")";
  RunResult result{RunResult::Kind::kFailed, status.exit_code, "failed" + reason, end};
  // A command that is told to stop may well exit with 0, so the phase says little in the first three cases.
  if (own.pod.terminating) {
    result = disrupted_result("had its pod deleted" + (status.disrupted ? reason : ""));
  } else if (status.refused) {
    result = lost_result("was refused by its node" + reason);
  } else if (status.disrupted) {
    result = disrupted_result("was evicted" + reason);
  } else if (own.pod.phase == "Succeeded" && !status.cut_short) {
    result = {RunResult::Kind::kSucceeded, 0, "exited with status 0", end};
  } else if (status.past_deadline && request.program().time_limit != kNever) {
    result = timed_out_result(end, request.program().time_limit);
  } else if (status.exit_code >= 0) {
    result.text = fmt::format("exited with status {}{}", status.exit_code, reason);
  }
  result.end = end;
  if (result.kind != RunResult::Kind::kSucceeded && !status.refused)
    apply_failure_policy(request.program(), status, result);
  return result;
}

}  // namespace fedsched::kubernetes
