#include "local/local_agent.hpp"

#include <algorithm>

#include "local/explanation.hpp"

namespace fedsched {

LocalAgent::LocalAgent(const Cluster& cluster, std::unique_ptr<Order> order, std::unique_ptr<Placer> placer)
    : nodes_(cluster),
      outages_(nodes_),
      power_(cluster, nodes_),
      elastic_(cluster, nodes_),
      monitor_(cluster),
      queue_(nodes_, cluster.largest_node(), std::move(order)),
      launches_(nodes_, queue_),
      starter_(nodes_, elastic_, monitor_, queue_, launches_, std::move(placer)),
      preemptor_(nodes_, queue_, launches_, starter_),
      summaries_(cluster, {nodes_, outages_, power_, monitor_, queue_, starter_.rules().reservations()}) {}

void LocalAgent::receive(Time now, const Command& command) {
  ++events_.acknowledged;
  if (const auto* assignment = std::get_if<Assign>(&command)) {
    assign(now, *assignment);
  } else if (const auto* forecast = std::get_if<BacklogForecast>(&command)) {
    starter_.set_forecast(*forecast);
  } else if (const auto* eviction = std::get_if<Evict>(&command)) {
    evict(now, eviction->job);
  } else if (const auto* change = std::get_if<Scale>(&command)) {
    scale(now, *change);
  } else if (const auto* allowances = std::get_if<QueueAllowances>(&command)) {
    queue_.set_allowances(now, *allowances);
    starter_.note_allowances_changed();
  } else if (const auto* inquiry = std::get_if<Inquiry>(&command)) {
    inquiry_ = *inquiry;
  } else if (const auto* contenders = std::get_if<PreemptionInquiry>(&command)) {
    preemptor_.set_inquiry(*contenders);
  } else if (const auto* order = std::get_if<Preempt>(&command)) {
    preemptor_.preempt(now, *order, preemptions_);
  } else {
    recall(std::get<Recall>(command).job);
  }
}

void LocalAgent::recall(JobId job) {
  const std::optional<JobHandle> handle = queue_.jobs().find(job);
  if (!handle || queue_.jobs()[*handle].started) return;
  preemptor_.promises().drop_job(job);
  queue_.evict(job);
  events_.returned.push_back(job);
  starter_.note_job_left(job);
}

void LocalAgent::assign(Time now, const Assign& assign) {
  const Job& job = *assign.job;
  for (const Task& task : job.tasks) placer().note_arrival(task);
  if (std::ranges::any_of(job.tasks, &Task::is_in_gang)) {
    for (const Unit& unit : units_of(job)) {
      if (unit.is_gang()) power_.wake_for_gang(now, unit, power_changes_);
    }
  }
  queue_.add(now, assign);
}

void LocalAgent::evict(Time now, JobId job) {
  preemptor_.promises().drop_job(job);
  std::vector<InstanceRange> left = launches_.stop_job(now, job);
  const std::optional<std::vector<InstanceRange>> unstarted = queue_.evict(job);
  if (!unstarted) return;
  starter_.note_job_left(job);
  left.insert(left.end(), unstarted->begin(), unstarted->end());
  events_.evicted.push_back({job, coalesce(std::move(left))});
}

void LocalAgent::give_back_displaced(Time now) {
  std::erase_if(launches_.displaced(), [&](JobId job) {
    const std::optional<JobHandle> handle = queue_.jobs().find(job);
    if (!handle || !queue_.ready().first_of(*handle)) return true;
    const auto& promises = preemptor_.promises().all();
    if (queue_.jobs().is_running(*handle) || std::ranges::count(promises, job, &Promises::Promise::job) > 0)
      return false;
    evict(now, job);
    decision_.given_back.push_back(job);
    return true;
  });
}

void LocalAgent::scale(Time now, const Scale& scale) {
  if (scale.nodes > 0) {
    const auto is_wanted = [&](const Resources& node) {
      return (scale.wanted && scale.wanted->fits_in(node)) || queue_.picker().any_fits(node);
    };
    power_.wake(now, scale.nodes, is_wanted, power_changes_);
  } else if (scale.nodes < 0) {
    power_.park(-scale.nodes, power_changes_);
    starter_.note_nodes_changed();
  }
}

void LocalAgent::finish(Time now, LaunchId id) {
  if (std::optional<std::vector<Time>> run_times = launches_.finish(now, id)) {
    events_.finished.push_back(launch(id).job);
    events_.run_times.push_back(std::move(*run_times));
  }
}

void LocalAgent::lose(Time now, LaunchId id) {
  starter_.note_nodes_changed();
  preemptor_.forget_started();
  launches_.requeue(now, id);
}

void LocalAgent::fail(Time now, std::span<const NodeId> nodes) {
  starter_.note_nodes_changed();
  preemptor_.forget_started();
  preemptor_.promises().drop_on(nodes);
  launches_.requeue_on(now, nodes);
  outages_.fail(nodes);
}

const LocalDecision& LocalAgent::decide(Time now) {
  decision_.launches.clear();
  decision_.request.reset();
  decision_.given_back.clear();
  give_back_displaced(now);
  launches_.take_stops(decision_.stops);
  // A victim may have been lost or evicted since.
  std::erase_if(preemptions_, [&](const Preemption& each) { return launches_[each.launch].count == 0; });
  decision_.preemptions.swap(preemptions_);
  preemptions_.clear();
  decision_.power_changes.swap(power_changes_);
  power_changes_.clear();
  power_.advance(now);
  if (queue_.next_burst() <= now) {
    queue_.allow_bursts(now);
    starter_.note_nodes_changed();
  }
  queue_.advance(now);
  launches_.revise_overruns(now);
  preemptor_.advance(now);

  const TaskStarter::Round round{now, decision_, events_.started};
  const std::size_t started_before = events_.started.size();
  Promises& promises = preemptor_.promises();
  if (!promises.all().empty()) {
    promises.drop_needless(now);
    promises.keep(round);
  }
  do {
    starter_.run(round);
  } while (!promises.all().empty() && promises.drop_needless(now));
  for (const JobId job : std::span(events_.started).subspan(started_before)) preemptor_.note_started(job);
  elastic_.stop_idle(now, decision_.power_changes);
  return decision_;
}

Time LocalAgent::wake_time() const {
  // An overrun puts a planned start off, which may let more backfill.
  const bool has_plans = !starter_.rules().reservations().all().empty() || !inquiry_.subjects.empty();
  return std::min({queue_.next_submit(), queue_.next_burst(), power_.next_boot(), elastic_.next_stop(),
                   starter_.deadline(), preemptor_.wake_time(),
                   has_plans ? launches_.next_overrun() : kNever});
}

void LocalAgent::report(Time now, Report& report) {
  report.acknowledged = events_.acknowledged;
  report.fell_back = queue_.ranker().order().fell_back() || placer().fell_back();
  const auto hand_over = [&](auto list) {
    (report.*list).swap(events_.*list);
    (events_.*list).clear();
  };
  for (const auto list : {&Report::started, &Report::finished, &Report::returned}) hand_over(list);
  hand_over(&Report::evicted);
  hand_over(&Report::run_times);
  if (summary_options_.controlled && !queue_.jobs().has_gangs()) power_.forget_gangs();
  summaries_.build(now, launches_.work_left(now), summary_options_, report.summary);
  queue_.forget_queue_changes();
  preemptor_.report(now, report.summary.preemption);
  report.summary.offers.clear();
  for (const auto& [job, tier] : inquiry_.subjects) {
    if (const Time time = starter_.rules().offer(now, units_of(*job).front(), tier); time != kNever)
      report.summary.offers.push_back({job->id, time});
  }
}

std::optional<Reason> LocalAgent::explain(Time now, JobId job) const {
  const std::optional<TaskRef> ref = queue_.waiting_task(job);
  if (!ref) return std::nullopt;
  Reason reason = explain_wait(
      {now, queue_, nodes_, starter_.rules().reservations(), preemptor_.promises(), starter_.awaits_scores()},
      *ref);
  reason.cluster = hello().name;
  return reason;
}

void LocalAgent::abandon(Time now, JobId job) {
  preemptor_.promises().drop_job(job);
  launches_.orphan(now, job);
  if (queue_.evict(job)) starter_.note_job_left(job);
}

void LocalAgent::restore(Time now, const Assign& assign, std::span<const std::int32_t> waiting,
                         std::span<const std::int32_t> running) {
  preemptor_.forget_started();
  Assign rest = assign;
  rest.remaining.clear();
  for (TaskIndex task = 0; task < waiting.size(); ++task) {
    placer().note_arrival(assign.job->tasks[task]);
    if (waiting[task] > 0) rest.remaining.push_back({task, 0, waiting[task]});
  }
  queue_.add(now, rest, running);
}

LaunchId LocalAgent::resume(Time now, JobId job, TaskIndex task, Slot slot, Time start) {
  elastic_.note_running(slot.node);
  return launches_.adopt(now, queue_.jobs().ref_of(job, task), slot, start);
}

void LocalAgent::occupy(NodeId node, const Occupancy& others) {
  starter_.note_nodes_changed();
  nodes_.occupy(node, others);
}

bool LocalAgent::move(LaunchId id, NodeId node) {
  if (!launches_.move(id, node)) return false;
  elastic_.note_running(node);
  starter_.note_nodes_changed();
  return true;
}

}  // namespace fedsched
