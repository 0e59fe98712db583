#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "common/kubernetes/pod_needs.hpp"
#include "local/executors/executor.hpp"
#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// Preflight looks up what a job's pods need in their namespace, before the first of them is created, so that
/// a job which could never start here goes elsewhere. It asks only for the objects' metadata. An object that
/// the agent may not read counts as present.
class Preflight {
 public:
  struct Findings {
    /// By task.
    std::vector<PodNeeds> needs;
    /// Such as "namespace vision has no Secret 'token'"; empty if nothing is missing.
    std::string missing;
    std::string namespace_uid;
  };

  /// The API must outlive it.
  explicit Preflight(Api& api) : api_(api) {}
  Preflight(const Preflight&) = delete;
  Preflight& operator=(const Preflight&) = delete;

  /// Returns the findings for the run's attempt, or null until the answers have come.
  const Findings* check(const RunRequest& request, const std::string& kube_namespace);
  /// Whether an answer has come since the last call.
  bool take_news() { return std::exchange(has_news_, false); }
  /// Forgets the attempts that are not `in_use`, and old answers.
  void prune(const std::function<bool(const Attempt&)>& in_use);

  void pump();
  [[nodiscard]] Time wake_time() const;
  /// Why the last lookup failed; empty if it did not.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  struct Answer {
    /// kNever while the request is queued or under way.
    Time time = kNever;
    bool is_missing = false;
    std::string uid = {};
  };
  struct Check {
    Findings findings;
    Time begun = 0;
    /// What to say of each object that has no answer yet if it is missing, by its URL path.
    std::map<std::string, std::string> open;
  };

  [[nodiscard]] Check begin(const RunRequest& request, const std::string& kube_namespace) const;
  /// Returns an answer that is fresh enough for a check that began then, or asks for one.
  const Answer* answer_for(const std::string& path, Time begun);
  void take(const std::string& path, const ClientResponse& reply);

  Api& api_;
  std::map<Attempt, Check> checks_;
  /// By URL path.
  std::map<std::string, Answer> answers_;
  std::deque<std::string> queue_;
  int in_flight_ = 0;
  Time not_before_ = 0;
  bool has_news_ = false;
  std::string problem_;
};

}  // namespace fedsched::kubernetes
