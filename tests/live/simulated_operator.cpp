// This file has the fault simulation's operator, who reloads rules, restarts agents with other settings,
// removes clusters and restores backups.
#include <algorithm>

#include "tests/live/reconfiguration.hpp"
#include "tests/live/simulated_federation.hpp"
#include "tests/support/referee_limits.hpp"

namespace fedsched::simulation {

void Simulation::plan_changes() {
  for (std::size_t changes = 1 + random_.below(4); changes > 0; --changes) {
    const Time at = kStart + span(38);
    const std::size_t site = random_.below(sites_.size());
    const std::size_t kind = random_.below(6);
    if (kind < 2) {
      request(at, [this, rules = other_rules(rules_, random_)](LiveGlobalAgent& global) {
        if (!injects_faults()) return;
        global.set_rules(now_, rules);
        changes_.rules.push_back(rules);
      });
    } else if (kind == 2) {
      plan_removal(at, site);
    } else {
      faults_.emplace(at, [this, site, kind] { restart_with_change(kind, sites_[site]); });
    }
  }
  if (chance(0.4)) plan_restore(kStart + span(25));
  request(kFaultsEnd + (30 * kSecond), [this](LiveGlobalAgent& global) { cancel_impossible_jobs(global); });
}

void Simulation::restart_with_change(std::size_t kind, Site& site) {
  if (kind == 3) {
    site.next_nodes = with_smaller_nodes(site.nodes, random_);
    kill(site, 5);
    return;
  }
  if (kind == 4) {
    changes_.rules.push_back(rules_ = other_rules(input_.federation.rules, random_));
    rules_written_ = now_;
  } else if (!changes_.restored_at) {
    lease_ = (3 * kSecond) + span(12);
    longest_lease_ = std::max(longest_lease_, lease_);
  }
  ++result_.seen[kind == 4 ? "restart with other rules" : "restart with another lease"];
  kill_global();
}

void Simulation::plan_removal(Time at, std::size_t site) {
  const std::string& cluster = hosts_[site].cluster.name;
  evicted_.insert(cluster);
  faults_.emplace(at, [this, site] { kill(sites_[site], 30); });
  request(at, [this, &cluster](LiveGlobalAgent& global) {
    if (injects_faults()) global.set_mode(cluster, ClusterMode::kEvicted);
  });
  request(at, [this, &cluster](LiveGlobalAgent& global) {
    if (!injects_faults()) return;
    for (const JobId id : global.remove_cluster(now_, cluster)) changes_.given_up.insert(id);
  });
}

StoredJobs Simulation::stored_jobs() {
  const JobStore store(global_store_);
  StoredJobs jobs;
  for (const JobRecord& job : store.list({}, 1'000'000, 1'000'000)) {
    jobs[job.id].first = job;
    for (const AttemptRecord& each : store.attempts().of(job.id)) {
      if (each.open) jobs[job.id].second.push_back(each.attempt);
    }
  }
  return jobs;
}

void Simulation::plan_restore(Time backup_at) {
  faults_.emplace(backup_at, [this] {
    if (!global_) return;
    back_up(global_store_);
    faults_.emplace(now_ + span(14), [this, saved = stored_jobs()] {
      ++result_.seen["restore"];
      kill_global();
      for (const auto& [id, job] : stored_jobs()) {
        if (!saved.contains(id) || saved.at(id) != job) changes_.set_back.insert(id);
        last_id_ = std::max(last_id_, id);
      }
      restore(global_store_);
      changes_.restored_at = now_;
      lease_ = longest_lease_;
      network_.clear();  // a restore takes longer than any frame does
    });
  });
}

void Simulation::cancel_impossible_jobs(LiveGlobalAgent& global) {
  Case present = input_;
  present.federation.rules = global.rules();
  for (std::size_t i = 0; i < sites_.size(); ++i) present.federation.clusters[i] = sites_[i].nodes;
  for (const JobId id : global.store().unfinished(any_job)) {
    if (!can_ever_run(present, global.store().spec(id)->job))
      global.cancel(now_, *cancelled_.insert(id).first);
  }
}

}  // namespace fedsched::simulation
