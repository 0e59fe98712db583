// This file has the part of LiveGlobalAgent that makes an operator's changes to a running federation.
#include <fmt/format.h>

#include "common/base/text.hpp"
#include "global/daemon/live_global_agent.hpp"
#include "global/daemon/stranded_jobs.hpp"

namespace fedsched {

ClusterId LiveGlobalAgent::id_of(const std::string& cluster) const {
  if (const std::optional<ClusterId> found = sessions_.find(cluster)) return *found;
  std::vector<std::string> names;
  names.reserve(sessions_.size());
  for (const auto& [name, id] : sessions_.ids()) names.push_back(name);
  throw Rejection(Rejection::Kind::kUnknown, unknown_word("cluster", cluster, names));
}

void LiveGlobalAgent::set_policy(const SerializedPolicy& policy) {
  policy_.replace(policy);
  install_policy();
  for (ClusterId id = 0; id < sessions_.size(); ++id)
    sessions_.send(id, Welcome{name_, policy, options_.lease, {}});
  events_.push_back({LogEvent::Level::kInfo, "model_loaded", {{"policy", policy.name}}});
}

void LiveGlobalAgent::set_mode(const std::string& cluster, ClusterMode mode) {
  const ClusterId id = id_of(cluster);
  sessions_.set_mode(id, mode);
  agent_->set_accepts(id, mode == ClusterMode::kActive && sessions_.is_connected(id));
  for (const JobId job : jobs_->at(id)) stop_if_unwanted(job);
  constexpr std::array<const char*, 3> kEvents = {"cluster_resumed", "cluster_draining", "cluster_evicted"};
  events_.push_back(
      {LogEvent::Level::kInfo, kEvents.at(static_cast<std::size_t>(mode)), {{"cluster", cluster}}});
}

void LiveGlobalAgent::set_rules(Time now, Rules rules) {
  if (rules == rules_.get()) return;
  jobs_->flush();
  if (const std::vector<StrandedJob> stranded = stranded_by_rules(view(), rules); !stranded.empty())
    throw Rejection(
        Rejection::Kind::kConflict,
        fmt::format("nothing was changed, since {} could never run under these rules; cancel such jobs, or "
                    "let them end first. The first is job {} ({}): {}",
                    counted(std::ssize(stranded), "waiting job"), stranded.front().id,
                    quote(stranded.front().name), stranded.front().why));
  unload();
  rules_.replace(now, std::move(rules));
  load(now);
  events_.push_back({LogEvent::Level::kInfo, "rules_loaded", {{"queues", rules_.get().queues.size()}}});
}

std::vector<JobId> LiveGlobalAgent::remove_cluster(Time now, const std::string& cluster) {
  const ClusterId id = id_of(cluster);
  if (sessions_.is_alive(now, id))
    throw Rejection(
        Rejection::Kind::kConflict,
        fmt::format("cluster {} is connected; drain it and stop its agent first", quote(cluster)));
  if (!jobs_->at(id).empty())
    throw Rejection(
        Rejection::Kind::kConflict,
        fmt::format("cluster {} still has {}; bring it back, or run `fedsched cluster evict {}` and wait "
                    "until it has none",
                    quote(cluster), counted(std::ssize(jobs_->at(id)), "job"), shell_word(cluster)));
  const ClusterView removed(sessions_.record(id).hello);
  unload();
  sessions_.remove(id);
  history_.remove_cluster(id);
  load(now);
  events_.push_back({LogEvent::Level::kInfo, "cluster_removed", {{"cluster", cluster}}});
  std::vector<JobId> failed;
  if (!has_clusters()) return failed;  // the jobs wait for the cluster that replaces the only one
  for (const StrandedJob& job : stranded_by_removal(store_, *agent_, removed)) {
    jobs_->give_up(now, job.id, fmt::format("cluster {} was removed, and {}", quote(cluster), job.why));
    failed.push_back(job.id);
  }
  return failed;
}

}  // namespace fedsched
