#include "experiments/replay/simulated_cluster.hpp"

#include <algorithm>
#include <numeric>

namespace fedsched {

SimulatedCluster::SimulatedCluster(ClusterId id, const Cluster& cluster, std::unique_ptr<Order> order,
                                   std::unique_ptr<Placer> placer, const Durations& durations,
                                   const ReplayNeeds& needs, ScoreLink* service)
    : id_(id),
      agent_(cluster, std::move(order), std::move(placer)),
      durations_(durations),
      needs_(needs),
      spread_(needs.instance_spread, needs.spread_seed),
      service_(service),
      contention_(cluster),
      uncertain_(needs.rates || needs.node_samples || agent_.placer().reads_monitor()) {
  if (needs.placement_samples) agent_.placer().record_notes_into(notes_);
  for (const Outage& outage : needs.outages) {
    if (outage.cluster == id)
      faults_.insert(faults_.end(), {{outage.start, true, outage.node}, {outage.end, false, outage.node}});
  }
  std::ranges::stable_sort(faults_, std::greater<>(), &Fault::time);
  if (!faults_.empty()) {
    uncertain_ = true;
    agent_.set_launch_scope(LaunchScope::kSlot);
  }
  if (needs.instance_spread > 0) agent_.set_launch_scope(LaunchScope::kInstance);
}

void SimulatedCluster::step(const Step& step) {
  if (step.now > kNever / 4)
    throw InputError("the replay runs past 70,000 years; check the units of the durations and rates");
  reply_.runs.clear();
  if (reply_.extra.size() > 0) reply_.extra = {};
  if (step.explains) {
    explain(step.now);
    return;
  }
  uncertain_ |= step.controlled;  // the same from the first step on
  finish_due(step.now);
  kill_due(step.now);
  apply_due_faults(step.now);
  for (const Command& command : step.commands) agent_.receive(step.now, command);
  while (carry_out(step.now, agent_.decide(step.now))) {
  }
  if (uncertain_) contention_.measure(step.now, agent_.monitor());
  if (needs_.node_samples) {
    for (const auto& [node, usage] : contention_.changed())
      reply_.extra.nodes.push_back({step.now, id_, node, usage});
  }
  for (const PlacementNote& note : notes_) reply_.extra.placements.push_back({step.now, id_, note});
  notes_.clear();
  if (service_ != nullptr || step.controlled) {
    reply_.counts = switched_;
    agent_.placer().count(reply_.counts);
  }
  agent_.set_summary_options(
      {step.rooms, step.controlled, /*changes_only=*/true, step.least_demand, step.lists_small_rooms});
  agent_.report(step.now, reply_.report);
  reply_.next = std::min({ends_.next_time(), contention_.next_end(), agent_.wake_time(),
                          faults_.empty() ? kNever : faults_.back().time});
  for (const auto& [id, victim] : victims_) reply_.next = std::min(reply_.next, victim.killed);
}

void SimulatedCluster::explain(Time now) {
  for (const JobId job : agent_.jobs())
    reply_.extra.waits.push_back({now, whole_of(job), agent_.explain(now, job).value_or(Reason())});
}

void SimulatedCluster::apply_due_faults(Time now) {
  for (; !faults_.empty() && faults_.back().time <= now; faults_.pop_back()) {
    const Fault& fault = faults_.back();
    std::vector<NodeId> nodes(fault.node ? 1 : static_cast<std::size_t>(hello().nodes));
    std::iota(nodes.begin(), nodes.end(), fault.node.value_or(0));
    fault.begins ? agent_.fail(now, nodes) : agent_.repair(nodes);
  }
}

void SimulatedCluster::finish_due(Time now) {
  // The launches began long ago, so their memory is cold. Fetching it for all of them at once hides the
  // delay.
  for (ending_.clear(); ends_.next_time() <= now;)
    __builtin_prefetch(agent_.launch(ending_.emplace_back(ends_.pop())).slots.data());
  for (const LaunchId id : ending_) agent_.finish(now, id);
  while (contention_.next_end() <= now) {
    const LaunchId id = contention_.first_to_end();
    const Contention::Active ended = contention_.remove(id);
    log_runs(ended.launch, ended.start, now, reply_.runs);
    victims_.erase(id);
    agent_.finish(now, id);
  }
}

void SimulatedCluster::kill_due(Time now) {
  for (const auto& [id, victim] : victims_) {
    if (victim.killed <= now) agent_.lose(now, id);
  }
}

void SimulatedCluster::start(LaunchId id) {
  const Time begin = agent_.start_of(id);
  const Launch& launch = agent_.launch(id);
  const JobId job = whole_of(launch.job);
  const TaskIndex task = is_piece(launch.job) ? launch.spec->position_in_whole.value_or(0) : launch.task;
  const Time whole =
      spread_.duration_of(job, task, *launch.spec, launch.first_instance, durations_.at(job).at(task));
  // The agent has counted the delays of earlier launches as work that was saved.
  const Time saved = launch.history.saved - (needs_.start_delay * std::max(launch.history.preemptions, 1));
  const Time duration = needs_.start_delay + whole - std::clamp<Time>(saved, 0, whole);
  if (uncertain_ || launch.preemptible || is_piece(launch.job)) {
    Launch logged = launch;
    logged.job = job;
    logged.task = task;
    contention_.start(begin, id, logged, duration);
  } else {
    ends_.push(begin + duration, id);
    log_runs(launch, begin, begin + duration, reply_.runs);
  }
}

void SimulatedCluster::stop(Time now, LaunchId id) {
  const Contention::Active stopped = contention_.remove(id);
  std::vector<Run>& lost = reply_.extra.lost;
  const std::size_t before = lost.size();
  // Nothing has run on a node that was still booting.
  if (stopped.start <= now) log_runs(stopped.launch, stopped.start, now, lost);
  if (const auto victim = victims_.extract(id)) {
    for (const Run& run : std::span(lost).subspan(before))
      reply_.extra.preemptions.push_back({run, victim.mapped().cause});
  }
}

bool SimulatedCluster::carry_out(Time now, const LocalDecision& decision) {
  for (const LaunchId id : decision.stops) stop(now, id);
  for (const auto& [id, cause] : decision.preemptions) victims_[id] = {now + cause.grace, cause};
  for (const PowerChange& change : decision.power_changes) {
    reply_.extra.power.push_back({now, id_, change.node, change.parked});
    ++switched_[change.parked ? Count::kNodesParked : Count::kNodesWoken];
  }
  for (const LaunchId id : decision.launches) start(id);
  if (!decision.request || service_ == nullptr) return false;
  // An answer takes no virtual time. Without one, the turn waits for its deadline on the virtual clock too.
  std::optional<std::vector<float>> scores = service_->ask(decision.request->query);
  if (!scores) return false;
  agent_.answer(decision.request->id, std::move(*scores));
  return true;
}

void SimulatedCluster::log_runs(const Launch& launch, Time placed, Time end, std::vector<Run>& runs) const {
  const Time start = std::min(placed + needs_.start_delay, end);
  std::int32_t instance = launch.first_instance;
  for (const Slot& slot : launch.slots) {
    runs.push_back({launch.job, launch.task, instance, slot.count, id_, slot.node, slot.devices, start, end});
    instance += slot.count;
  }
}

}  // namespace fedsched
