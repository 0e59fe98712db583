#include "experiments/replay/simulated_cluster.hpp"

#include <algorithm>

namespace fedsched {

SimulatedCluster::SimulatedCluster(ClusterId id, const Cluster& cluster, std::unique_ptr<Order> order,
                                   std::unique_ptr<Placer> placer, const Durations& durations)
    : id_(id), agent_(cluster, std::move(order), std::move(placer)), durations_(durations) {}

void SimulatedCluster::step(const Step& step) {
  if (step.now > kNever / 2)
    throw InputError("the replay runs past 100,000 years; check the units of the durations");
  while (ends_.next_time() <= step.now) agent_.finish(step.now, ends_.pop());
  for (const Command& command : step.commands) agent_.receive(step.now, command);
  reply_.runs.clear();
  // There is no scoring process in a replay, so a placer that asks one meets its deadline.
  for (const LaunchId id : agent_.decide(step.now).launches) execute(step.now, id);
  agent_.set_reports_rooms(step.wants_rooms);
  agent_.report(step.now, reply_.report);
  reply_.next = std::min(ends_.next_time(), agent_.wake_time());
}

void SimulatedCluster::execute(Time now, LaunchId id) {
  const Launch& launch = agent_.launch(id);
  const Time end = now + durations_.at(launch.job).at(launch.task);
  ends_.push(end, id);
  std::int32_t instance = launch.first_instance;
  for (const Slot& slot : launch.slots) {
    reply_.runs.push_back(
        {launch.job, launch.task, instance, slot.count, id_, slot.node, slot.devices, now, end});
    instance += slot.count;
  }
}

}  // namespace fedsched
