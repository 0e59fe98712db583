// This fixture runs a LiveGlobalAgent and its LiveLocalAgents with the emulated executor, on a virtual clock
// and a network that loses nothing unless a test cuts it.
#pragma once

#include <deque>

#include "common/parse/document.hpp"
#include "common/parse/federation_file.hpp"
#include "global/daemon/live_global_agent.hpp"
#include "local/daemon/live_local_agent.hpp"
#include "local/executors/emulated.hpp"
#include "policy/live_policy.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {

class LiveAgents : public testing::Test {
 protected:
  struct Site {
    Cluster cluster;
    Database store{":memory:", kClusterSchema};
    std::unique_ptr<Executor> executor;
    std::unique_ptr<LiveLocalAgent> agent;
    /// The name under which the transport authenticates this site.
    std::string key;
    bool cut = false;
  };

  void start(const std::string& text, const std::string& policy = "late/fifo/best-fit") {
    const Federation federation = parse_federation(text, "f.yaml");
    options.policy.name = policy;
    options.rules = federation.rules;
    restart_global();
    for (const Cluster& cluster : federation.clusters) join(cluster);
    run_for(1);
  }

  void restart_global() { global = std::make_unique<LiveGlobalAgent>(now, store, options, "federation"); }

  Site& join(const Cluster& cluster) {
    Site& site = sites.emplace_back();
    site.cluster = cluster;
    site.key = cluster.name;
    site.executor = make_emulated_executor(cluster);
    restart(site);
    return site;
  }

  void restart(Site& site) {
    site.agent = std::make_unique<LiveLocalAgent>(now, site.cluster, site.store, *site.executor,
                                                  make_local_parts, "store " + std::to_string(sites.size()));
  }

  void exchange() {
    for (Site& site : sites) {
      for (const Frame& frame : site.agent->decide_and_commit(now)) {
        if (!site.cut) global->receive(now, site.key, frame);
      }
    }
    for (const auto& [key, frame] : global->decide_and_commit(now)) {
      for (Site& site : sites) {
        if (site.key == key && !site.cut) site.agent->receive(now, frame);
      }
    }
  }

  void run_for(double seconds) {
    for (const Time until = now + from_seconds(seconds); now < until; now += kSecond / 10) exchange();
  }

  JobId submit(const std::string& job, const std::string& key = "") {
    return global->submit(now, {read_job_spec(Document::parse(job, "job.yaml"))}, key, stable_hash(job))
        .first;
  }

  std::string where(JobId id) {
    const JobRecord job = global->store().find(id).value_or(JobRecord());
    return std::string(name_of(job.state)) + "@" + job.cluster;
  }

  std::string reason(JobId id) { return global->explain(now, id).reason.value_or(Reason()).text; }

  static std::string refusal_to(Site& site) {
    const auto event =
        std::ranges::find(site.agent->events(), std::string_view("join_refused"), &LogEvent::name);
    return event != site.agent->events().end() ? std::get<std::string>(event->fields.front().second) : "";
  }

  Time now = 1000 * kSecond;
  Database store{":memory:", kJobSchema};
  LiveGlobalOptions options{{}, make_global_parts};
  std::unique_ptr<LiveGlobalAgent> global;
  std::deque<Site> sites;
};

}  // namespace fedsched
