#include "tests/live/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/live/simulated_federation.hpp"
#include "tests/live/simulated_jobs.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/sharing_case.hpp"

namespace fedsched {
namespace simulation {

Simulation::Simulation(std::uint64_t seed, PlantedBug bug)
    : random_(seed),
      bug_(bug),
      shares_(seed % 2 == 1),
      input_(shares_ ? sharing_case(seed, 3 + random_.below(6), 1) : ruled_case(seed, 3 + random_.below(8))),
      global_store_(":memory:", kJobSchema) {
  even_out_nodes(input_.federation);
  const auto any = [&](const auto& registry) { return registry[random_.below(registry.size())].name; };
  std::string name = any(route_registry());
  name += "/" + any(order_registry());
  name += "/" + any(place_registry());
  policy_ = policy_with_random_models(chance(0.1) ? name + "+" + any(controller_registry()) : name,
                                      input_.federation, seed);
  loss_rate_ = random_.uniform(0, 0.3);
  repeat_rate_ = random_.uniform(0, 0.3);
  crash_rate_ = random_.uniform(0, 0.03);
  for (Cluster cluster : input_.federation.clusters) {
    for (NodeGroup& group : cluster.groups) group.boot_delay = kSecond;
    hosts_.push_back({cluster, span(200) - (100 * kSecond)});
    hosts_.back().keeps_lease = bug != PlantedBug::kLeaseIgnored;
    hosts_.back().remembers_starts = bug != PlantedBug::kNoAdoption;
    sites_.emplace_back().restart_at = kStart + span(3);
    sites_.back().nodes = sites_.back().next_nodes = cluster;
  }
  if (shares_) add_fillers(input_, random_);
  plan_jobs();
  for (std::size_t faults = random_.below(10); faults > 0; --faults) {
    const Time at = kStart + span(38);
    plan_fault(at, random_.below(sites_.size()));
  }
  changes_.rules = {rules_ = input_.federation.rules};
  if (seed / 2 % 2 == 1) plan_changes();
  for (const SimulatedHost& host : hosts_)
    request(kFaultsEnd,
            [&host](LiveGlobalAgent& global) { global.set_mode(host.cluster.name, ClusterMode::kActive); });
}

SimulationResult Simulation::run() {
  try {
    for (int steps = 0; result_.fault.empty() && !has_converged(); ++steps) {
      if (now_ > kTimeLimit || steps > 200'000) result_.fault = "the work does not end" + describe_waits();
      step();
    }
    const JobStore store(global_store_);
    if (result_.fault.empty())
      result_.fault = broken_promise({hosts_, store, input_, acknowledged_, cancelled_, evicted_, changes_});
  } catch (const std::exception& problem) {
    result_.fault = problem.what();
  }
  if (result_.fault.empty() && global_ && global_->overview(now_).fell_back)
    result_.fault = "a model fell back to a heuristic";
  if (!result_.fault.empty()) result_.fault += " (under " + policy_.name + ")";
  for (const SimulatedHost& host : hosts_) {
    for (const SimulatedHost::Run& run : host.runs) {
      result_.digest = derive_seed(result_.digest + run.request.node, host.cluster.name,
                                   static_cast<std::uint64_t>(run.start));
      if (is_piece(run.request.id.attempt.job)) ++result_.seen["run of a split job"];
      if (!run.request.task().gang_name.empty()) ++result_.seen["run of a named gang"];
    }
  }
  return result_;
}

void Simulation::may_crash() {
  if (injects_faults() && chance(crash_rate_)) throw Crash();
}

void Simulation::plan_jobs() {
  for (const TraceJob& entry : input_.workload.jobs) {
    const Job& job = entry.job;
    const JobSpec spec = simulated_job(entry, shares_, random_);
    const auto id = std::make_shared<JobId>();
    request(
        kStart + span(job.priority == kFillerPriority ? 5 : 30),
        [this, spec, id](LiveGlobalAgent& global) {
          *id = global.submit(now_, {spec}, spec.job.name, 1).first;
        },
        [this, name = job.name, id] {
          acknowledged_[name] = *id;
          if (chance(0.15))
            request(now_ + span(5), [this, id](LiveGlobalAgent& global) {
              if (global.find(*id)) global.cancel(now_, *cancelled_.insert(*id).first);
            });
        });
  }
}

void Simulation::plan_fault(Time at, std::size_t site) {
  const std::string& cluster = hosts_[site].cluster.name;
  const std::size_t kind = random_.below(12);
  if (kind < 2) {
    const ClusterMode mode = kind == 0 ? ClusterMode::kEvicted : ClusterMode::kDraining;
    if (kind == 0) evicted_.insert(cluster);
    request(at, [this, &cluster, mode](LiveGlobalAgent& global) {
      global.set_mode(cluster, injects_faults() ? mode : ClusterMode::kActive);
    });
    return;
  }
  faults_.emplace(at, [this, site, kind] {
    if (kind < 7) {
      count_fault("partition");
      const Time until = now_ + span(20);
      if (kind != 2) sites_[site].cut_until[0] = until;
      if (kind != 3) sites_[site].cut_until[1] = until;
    } else if (kind < 9) {
      kill_global();
    } else {
      kill(sites_[site], 15);
      if (kind == 9) hosts_[site].reboot(now_);
    }
  });
}

void Simulation::count_fault(const std::string& kind) {
  ++result_.seen[kind];
  const auto is_in_grace = [&](const SimulatedHost::Run& run) {
    return run.preempted && run.result.end > now_;
  };
  if (std::ranges::any_of(
          hosts_, [&](const SimulatedHost& host) { return std::ranges::any_of(host.runs, is_in_grace); }))
    ++result_.seen[kind + " during a preemption"];
}

void Simulation::kill_global() {
  count_fault("global crash");
  global_.reset();
  global_store_.roll_back();
  global_restart_at_ = now_ + span(chance(0.2) ? 10 : 1);
  if (bug_ != PlantedBug::kSessionsForgotten) return;
  global_store_.change("UPDATE clusters SET session = 0");
  global_store_.commit();
}

void Simulation::kill(Site& site, double longest) {
  count_fault("local crash");
  site.agent.reset();
  site.store.roll_back();
  site.restart_at = now_ + span(longest);
}

void Simulation::transmit(std::size_t site, bool to_local, const Frame& frame) {
  if (injects_faults() && (now_ < sites_[site].cut_until.at(to_local ? 1 : 0) || chance(loss_rate_))) return;
  do {
    const Time delay = injects_faults() && chance(0.15) ? span(chance(0.3) ? 25 : 2) : span(0.01);
    network_.emplace(now_ + delay, Packet{site, to_local, encode_frame(frame)});
  } while (injects_faults() && chance(repeat_rate_));
}

void Simulation::count_events(std::vector<LogEvent>& events) {
  for (const LogEvent& event : std::exchange(events, {})) {
    ++result_.seen[event.name];
    if (std::string_view(event.name) == "bad_message")
      result_.fault = "the protocol is broken: " + std::get<std::string>(event.fields.back().second);
  }
}

Policy Simulation::policy_named(const SerializedPolicy& text) const {
  return text.name == policy_.name ? policy_ : parse_policy(text.name);
}

void Simulation::start_global() {
  const auto make = [this](const SerializedPolicy& text, std::size_t clusters) {
    const Policy policy = policy_named(text);
    return GlobalPolicy{policy.make_router(1, clusters), policy.make_order(), policy.make_controller(1)};
  };
  const QueueLimits limits{1000, chance(0.3) ? 2U : 1000U};
  global_ = std::make_unique<LiveGlobalAgent>(
      now_, global_store_,
      LiveGlobalOptions{
          {policy_.name, {}, {}, 0}, make, rules_, lease_, limits, delivery(), rules_written_, 4 * kSecond},
      std::to_string(random_.next()));
  global_->skip_ids_to(last_id_);
}

void Simulation::start_local(Site& site, SimulatedHost& host) {
  const auto make = [this](const SerializedPolicy& text, const Cluster& cluster) {
    const Policy policy = policy_named(text);
    return LocalParts{policy.make_order(), policy.make_placer(1, 0, cluster.node_count()), nullptr,
                      !policy.controller.empty()};
  };
  site.executor = make_host_executor(host, now_, random_, [this] { may_crash(); });
  const auto start = [&](const Cluster& nodes) {
    site.agent = std::make_unique<LiveLocalAgent>(now_ + host.skew, nodes, site.store, *site.executor, make,
                                                  std::to_string(random_.next()), delivery());
  };
  try {
    start(site.next_nodes);
    if (std::exchange(site.nodes, site.next_nodes) != site.next_nodes)
      ++result_.seen["restart with other nodes"];
  } catch (const InputError&) {
    start(site.next_nodes = site.nodes);  // it has jobs
  }
}

bool Simulation::try_request(Request& each) {
  try {
    each.make(*global_);
    return true;
  } catch (const Rejection& refusal) {
    // Before all clusters have joined, a refusal may not be final.
    each.at = global_->overview(now_).clusters.size() < sites_.size() ||
                      refusal.kind() != Rejection::Kind::kCannotRun
                  ? now_ + kSecond
                  : kNever;
    return false;
  }
}

void Simulation::step_global(const Packet* packet) {
  if (!global_) start_global();
  if (packet != nullptr)
    global_->receive(now_, hosts_[packet->site].cluster.name, decode_frame(packet->bytes));
  std::vector<Request*> taken;
  for (Request& each : requests_) {
    if (each.at <= now_ && try_request(each)) taken.push_back(&each);
  }
  const auto acknowledge = [&] {
    for (Request* const each : std::exchange(taken, {})) {
      each->at = kNever;
      each->acknowledge();
    }
  };
  if (bug_ == PlantedBug::kEarlyAcknowledgement) acknowledge();
  may_crash();
  if (!taken.empty() && chance(0.2)) {
    global_->commit();
    acknowledge();
    may_crash();
  }
  const std::vector<AddressedFrame> frames = global_->decide_and_commit(now_);
  count_events(global_->events());
  may_crash();
  for (const auto& [cluster, frame] : frames)
    transmit(static_cast<std::size_t>(std::ranges::find(input_.federation.clusters, cluster, &Cluster::name) -
                                      input_.federation.clusters.begin()),
             true, frame);
  acknowledge();
}

void Simulation::step_local(std::size_t number, const Packet* packet) {
  Site& site = sites_[number];
  const Time now = now_ + hosts_[number].skew;
  if (!site.agent) start_local(site, hosts_[number]);
  if (packet != nullptr) site.agent->receive(now, decode_frame(packet->bytes));
  may_crash();
  const std::vector<Frame> frames = site.agent->decide_and_commit(now);
  // Faults that strike at random would seldom hit a grace period.
  if (std::exchange(hosts_[number].has_new_victim, false) && now_ + kSecond < kFaultsEnd && chance(0.5))
    plan_fault(now_ + span(0.3), number);
  count_events(site.agent->events());
  may_crash();
  for (const Frame& frame : frames) transmit(number, false, frame);
}

Time Simulation::global_due() const {
  if (!global_) return global_restart_at_;
  Time due = global_->wake_time();
  for (const Request& each : requests_) due = std::min(due, each.at);
  return due;
}

Time Simulation::local_due(std::size_t site) const {
  return sites_[site].agent ? sites_[site].agent->wake_time() - hosts_[site].skew : sites_[site].restart_at;
}

void Simulation::step() {
  Time next = std::min({global_due(), network_.empty() ? kNever : network_.begin()->first,
                        faults_.empty() ? kNever : faults_.begin()->first});
  for (std::size_t site = 0; site < sites_.size(); ++site) next = std::min(next, local_due(site));
  now_ = std::max(now_ + 1, next);
  for (SimulatedHost& host : hosts_) host.advance(now_);
  if (!faults_.empty() && faults_.begin()->first <= now_) faults_.extract(faults_.begin()).mapped()();
  const auto arrived = !network_.empty() && network_.begin()->first <= now_
                           ? network_.extract(network_.begin())
                           : decltype(network_)::node_type();
  const Packet* const packet = arrived ? &arrived.mapped() : nullptr;
  run_global(packet != nullptr && !packet->to_local && global_ ? packet : nullptr);
  for (std::size_t site = 0; site < sites_.size(); ++site)
    run_local(site, packet != nullptr && packet->to_local && packet->site == site && sites_[site].agent
                        ? packet
                        : nullptr);
}

void Simulation::run_global(const Packet* packet) {
  try {
    if (packet != nullptr || global_due() <= now_) step_global(packet);
  } catch (const Crash&) {
    kill_global();
  }
}

void Simulation::run_local(std::size_t site, const Packet* packet) {
  try {
    if (packet != nullptr || local_due(site) <= now_) step_local(site, packet);
  } catch (const Crash&) {
    kill(sites_[site], 1);
  }
}

std::string Simulation::describe_waits() const {
  std::string text;
  for (const JobId id : global_ ? global_->store().unfinished(any_job) : std::vector<JobId>())
    text += fmt::format("; job {}: {}", id, global_->explain(now_, id).reason.value_or(Reason()).text);
  return text;
}

bool Simulation::has_converged() {
  if (injects_faults() || now_ < next_check_ || !global_) return false;
  next_check_ = now_ + kSecond;
  if (std::ranges::any_of(requests_, [](const Request& each) { return each.at != kNever; })) return false;
  for (const auto& [queue, counts] : global_->store().counts()) {
    if (counts[0] + counts[1] > 0) return false;
  }
  return std::ranges::all_of(
      sites_, [](Site& site) { return site.agent && ClusterStore(site.store).load().empty(); });
}

}  // namespace simulation

SimulationResult simulate(std::uint64_t seed, PlantedBug bug) {
  return simulation::Simulation(seed, bug).run();
}

}  // namespace fedsched
