#include "local/preemption/victim_search.hpp"

namespace fedsched {

VictimSearch::VictimSearch(NodePool nodes, std::vector<NodeId> usable, const Launches& launches,
                           Victims victims, const Contender& contender, const Unit& unit)
    : nodes_(std::move(nodes)),
      usable_(std::move(usable)),
      launches_(launches),
      victims_(std::move(victims)),
      contender_(contender),
      unit_(unit),
      wanted_(unit.is_gang() ? unit.parts.front().count : std::clamp(contender.units, 1, kMaxInstances)),
      victims_on_(nodes_.size()),
      counts_(nodes_.size(), -1) {
  for (const NodeId node : usable_) {
    counts_[node] = 0;
    recount(node);
  }
  for (std::size_t victim = 0; victim < victims_.all().size(); ++victim) {
    for (const LaunchId id : victims_.all()[victim].launches) {
      for (const Slot& slot : launches_[id].launch.slots) {
        std::vector<std::size_t>& there = victims_on_[slot.node];
        if (counts_[slot.node] >= 0 && (there.empty() || there.back() != victim)) there.push_back(victim);
      }
    }
  }
}

void VictimSearch::recount(NodeId node) {
  if (counts_[node] < 0) return;
  const Task& task = unit_.task();
  const bool is_allowed = !unit_.has_several_tasks() || matches(task.selector, nodes_.labels(node));
  const std::int32_t count =
      is_allowed ? nodes_.count_that_fit(node, task.demand, static_cast<std::int32_t>(wanted_)) : 0;
  fitting_ += count - std::exchange(counts_[node], count);
}

void VictimSearch::set_chosen(std::size_t victim, bool chosen) {
  victims_.set_chosen(victim, chosen);
  for (const LaunchId id : victims_.all()[victim].launches) {
    const RunningLaunch& running = launches_[id];
    for (const Slot& slot : running.launch.slots) {
      chosen ? nodes_.release(slot, running.demand) : nodes_.reserve(slot, running.demand);
      recount(slot.node);
    }
  }
}

bool VictimSearch::fits(std::int64_t instances) const {
  return fitting_ >= instances && (!unit_.has_several_tasks() || !pack_on(unit_, usable_, nodes_).empty());
}

bool VictimSearch::could_ever_fit() {
  for (std::size_t victim = 0; victim < victims_.all().size(); ++victim) set_chosen(victim, true);
  const bool could = frees_quota() && fits(unit_.parts.front().count);
  for (std::size_t victim = 0; victim < victims_.all().size(); ++victim) set_chosen(victim, false);
  return could;
}

std::optional<PreemptionPlan> VictimSearch::run() {
  const std::int64_t least = unit_.parts.front().count;
  PreemptionPlan plan{{}, {}, {contender_.job->id, 1, frees_quota() && fits(least)}};
  if (!plan.offer.has_free_room && !could_ever_fit()) return std::nullopt;

  // The victims that the quota needs come first, since their room may be enough.
  const std::size_t count = victims_.all().size();
  for (std::size_t victim = 0; victim < count && !frees_quota(); ++victim) {
    if (victims_.is_own(victim)) set_chosen(victim, true);
  }
  choose_by_node();
  for (std::size_t victim = 0; victim < count && fitting_ >= least && !fits(least); ++victim) {
    if (victims_.may_choose(victim)) set_chosen(victim, true);
  }
  if (!fits(least)) return std::nullopt;

  const std::int64_t instances = std::min(fitting_, wanted_);
  spare_needless(instances);
  Unit placed = unit_;
  if (!unit_.is_gang()) placed.parts.front().count = plan.offer.units = static_cast<std::int32_t>(instances);
  plan.slots = pack_on(placed, usable_, nodes_);
  for (std::size_t victim = 0; victim < count; ++victim) {
    if (victims_.is_chosen(victim)) plan.offer.loss += plan.victims.emplace_back(victims_.all()[victim]).loss;
  }
  return plan;
}

void VictimSearch::choose_by_node() {
  std::vector<std::optional<Option>> options(nodes_.size());
  while (fitting_ < wanted_) {
    const Option none;
    const Option* best = &none;
    for (const NodeId node : usable_) {
      std::optional<Option>& option = options[node];
      if (!option || option->gain > wanted_ - fitting_) option = best_on(node);
      if (option->price() < best->price()) best = &*option;
    }
    if (best == &none) return;
    const Option taken = *best;
    if (!take(taken)) {
      std::ranges::fill(options, std::nullopt);
      continue;
    }
    for (const std::size_t victim : taken.victims) {
      for (const LaunchId id : victims_.all()[victim].launches) {
        for (const Slot& slot : launches_[id].launch.slots) options[slot.node].reset();
      }
    }
  }
}

bool VictimSearch::take(const Option& option) {
  for (auto next = option.victims.begin(); next != option.victims.end(); ++next) {
    if (!victims_.may_choose(*next)) {
      std::for_each(option.victims.begin(), next, [&](std::size_t victim) { set_chosen(victim, false); });
      return false;
    }
    set_chosen(*next, true);
  }
  return true;
}

VictimSearch::Option VictimSearch::best_on(NodeId node) {
  constexpr std::size_t kMostDescents = 256;
  fitting_before_ = fitting_;
  descents_left_ = kMostDescents + victims_on_[node].size();
  Option trial;
  Option best;
  extend(node, 0, trial, best);
  return best;
}

void VictimSearch::extend(NodeId node, std::size_t from, Option& trial, Option& best) {
  // Of two instances that would free the same, only the first, which loses less, needs a try.
  std::vector<const Victim*> tried;
  for (std::size_t position = from; position < victims_on_[node].size(); ++position) {
    const std::size_t number = victims_on_[node][position];
    const Victim& victim = victims_.all()[number];
    const auto is_alike = [&](const Victim* other) {
      return other->demand == victim.demand && other->queue == victim.queue;
    };
    const bool is_simple =
        !launches_[victim.launches.front()].launch.spec->is_in_gang() && victim.demand.gpu % kDevice == 0;
    if (!victims_.may_choose(number) || (is_simple && std::ranges::any_of(tried, is_alike))) continue;
    if (is_simple) tried.push_back(&victim);

    const double loss_before = trial.loss;
    set_chosen(number, true);
    trial.victims.push_back(number);
    trial.loss += victim.loss;
    trial.gain = std::min(fitting_, wanted_) - fitting_before_;
    if (trial.price() < best.price()) best = trial;
    if (trial.gain == 0 && trial.loss < best.price() && descents_left_ > 0) {
      --descents_left_;
      extend(node, position + 1, trial, best);
    }
    trial.victims.pop_back();
    trial.loss = loss_before;
    set_chosen(number, false);
  }
}

void VictimSearch::spare_needless(std::int64_t instances) {
  for (std::size_t victim = victims_.all().size(); victim-- > 0;) {
    if (!victims_.is_chosen(victim)) continue;
    set_chosen(victim, false);
    if (!frees_quota() || !fits(instances)) set_chosen(victim, true);
  }
}

}  // namespace fedsched
