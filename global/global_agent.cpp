#include "global/global_agent.hpp"

#include <algorithm>
#include <utility>

#include "common/model/elastic.hpp"
#include "global/explanation.hpp"
#include "global/rules/bursting.hpp"

namespace fedsched {
namespace {

/// What the job would use if all its instances that are left ran at once.
Resources whole_demand(const RoutedJob& job) {
  const std::vector<Task>& tasks = job.job->tasks;
  Resources sum;
  for (const InstanceRange& range : job.remaining.empty() ? all_instances(tasks) : job.remaining)
    sum += tasks[range.task].demand * std::min(range.count, tasks[range.task].parallelism);
  return sum;
}

/// Those of a job and its pieces that no cluster has.
std::vector<JobId> held_parts(JobTracker& jobs, JobId id) {
  std::vector<JobId> ids = jobs.splits().pieces_of(id);
  ids.push_back(id);
  std::erase_if(ids, [&](JobId each) {
    const TrackedJob* const job = jobs.find(each);
    return job == nullptr || job->stage != TrackedJob::Stage::kHeld;
  });
  return ids;
}

}  // namespace

GlobalAgent::GlobalAgent(std::vector<Hello> clusters, std::unique_ptr<Router> router,
                         std::unique_ptr<Order> order, std::unique_ptr<Controller> controller,
                         const Rules& rules)
    : clusters_(std::make_move_iterator(clusters.begin()), std::make_move_iterator(clusters.end())),
      capacity_(capacity_of(clusters_)),
      settings_(rules),
      router_(std::move(router)),
      order_(std::move(order)),
      ledger_(rules, clusters_.size(), capacity_),
      rules_(ledger_, router_->views(), clusters_.size()),
      admission_(clusters_, ledger_, rules.preemption),
      jobs_(clusters_, rules_, rules.max_wait, [this](RoutedJob& job) { reassess(job); }),
      forecaster_(clusters_.size()),
      dispatcher_(clusters_, jobs_, rules_, ledger_, forecaster_),
      preemptor_(rules.preemption, ledger_, jobs_, dispatcher_) {
  if (ledger_.guaranteed() != Resources()) jobs_.index_contenders();
  if (controller) control_.emplace(std::move(controller));
  jobs_.learn_run_times(order_->run_times() != RunTimes::kEstimated);
}

JobPtr GlobalAgent::completed(JobPtr job) {
  if (!job->preemptible && ledger_.is_preemptible_by_default(job->queue)) {
    Job copy = *job;
    copy.preemptible = true;
    job = std::make_shared<const Job>(std::move(copy));
  }
  if (job->preemptible == true) jobs_.index_contenders();
  return job;
}

std::optional<std::string> GlobalAgent::submit(JobPtr job, InstanceRanges remaining) {
  job = completed(std::move(job));
  if (job->split) {
    if (std::optional<std::string> why = refusal(job)) return why;
    jobs_.splits().add(job, remaining.empty() ? all_instances(job->tasks) : remaining, {});
  } else {
    RoutedJob routed = prepare({job, std::move(remaining)});
    if (std::optional<std::string> why = admission_.admit(routed)) return why;
    rank(routed);
    jobs_.add_held(std::move(routed));
  }
  record_arrival(job);
  return std::nullopt;
}

std::optional<std::string> GlobalAgent::readmit(JobPtr job, InstanceRanges remaining) {
  job = completed(std::move(job));
  std::optional<std::string> why = submit(job, remaining);
  if (!why || clusters_.empty()) return why;
  if (std::optional<std::string> objection = admission_.objection_of_queue(*job)) return objection;
  job->split ? jobs_.splits().add(job, remaining.empty() ? all_instances(job->tasks) : remaining, {})
             : hold_accepted({job, std::move(remaining)});
  return std::nullopt;
}

void GlobalAgent::hold_accepted(const Portion& portion) {
  RoutedJob routed = prepare(portion);
  admission_.admit_dispatched(routed, 0);
  reassess(routed);
  jobs_.add_held(std::move(routed));
}

void GlobalAgent::receive(ClusterId cluster, const Report& report) {
  const bool was_in_service = clusters_.at(cluster).in_service();
  clusters_[cluster].update(report);
  service_changed_ |= clusters_[cluster].in_service() != was_in_service;
  ledger_.update(cluster, report);
  cluster_fell_back_ |= report.fell_back;
  jobs_.apply(cluster, report);
  if (keeps_history_) record_starts(report);
}

const std::vector<Dispatch>& GlobalAgent::decide(Time now) {
  const std::vector<Dispatch>& commands = dispatcher_.commands();
  dispatcher_.begin_round(now, order_->reranking() == Reranking::kWithBacklog);
  if (std::exchange(service_changed_, false)) review_all_jobs();
  if (jobs_.splits().next_release() <= now) {
    for (const Portion& piece : jobs_.splits().release(now)) hold_accepted(piece);
  }
  allow_bursts(now);
  renew_predictions();
  jobs_.mark_starving(now);
  // New allowances may start work, so the router waits for the clusters' answers to them.
  if (dispatcher_.send_allowances()) return commands;
  dispatcher_.send_forecasts();
  const std::size_t before_moves = commands.size();
  for (const auto& [id, target] : jobs_.take_moves()) {
    const RoutedJob* const job = rules_.held().find(id);
    if (job == nullptr || job->stranded || !job->may_go_to(target)) continue;
    const Purpose purpose = jobs_.at(id).purpose;
    purpose == Purpose::kPreempt ? preemptor_.send_moved(*job, target)
                                 : dispatcher_.force_send(*job, target, purpose);
  }
  // It waits for the answer to a move too, since that changes what is reserved.
  if (commands.size() == before_moves) rules_.route(*router_, *order_, dispatcher_);
  if (commands.empty()) preemptor_.run();
  if (commands.empty() && control_) control_->run(dispatcher_, !jobs_.empty());
  return commands;
}

RoomDetail GlobalAgent::room_detail(std::span<const JobPtr> jobs) const {
  if (std::ranges::any_of(clusters_, &ClusterView::has_elastic_nodes)) return RoomDetail::kAll;
  // The rules look at rooms for a job that has rivals, prefers a cluster, or could be kept off GPU nodes.
  bool rules_read = capacity_.gpu > 0;
  bool counts_instances = false;
  for (const JobPtr& job : jobs) {
    if (job->split) return RoomDetail::kAll;
    rules_read |= job->priority != jobs.front()->priority || job->queue != jobs.front()->queue ||
                  !job->preferred_clusters.empty();
    counts_instances |= std::ranges::any_of(job->tasks, [&](const Task& task) {
      return task.is_in_gang() || (capacity_.gpu > 0 && task.demand.gpu == 0 && task.instances > 1);
    });
  }
  // A router that is not late may send many jobs between two summaries, and these are counted against the
  // rooms.
  if (rules_read && router_->binding() != Binding::kLate) return RoomDetail::kAll;
  if (router_->binding() == Binding::kBlind) return RoomDetail::kNone;
  return counts_instances ? RoomDetail::kAll : RoomDetail::kLargest;
}

Counts GlobalAgent::counts() const {
  Counts result = control_ ? control_->counts() : Counts();
  result[Count::kMigrated] = jobs_.migrations();
  router_->count(result);
  return result;
}

std::vector<JobId> GlobalAgent::jobs_to_explain() const {
  std::vector<JobId> ids = jobs_.ids();
  std::erase_if(
      ids, [&](JobId id) { return is_piece(id) || jobs_.find(id)->stage == TrackedJob::Stage::kStarted; });
  std::ranges::copy(jobs_.splits().ids(), std::back_inserter(ids));
  std::ranges::sort(ids);
  return ids;
}

std::optional<Reason> GlobalAgent::explain(Time now, JobId id) const {
  const FederationState state{
      now, clusters_, rules_, ledger_, jobs_, router_->binding(), order_->oldest_leads()};
  if (const TrackedJob* const job = jobs_.find(id)) return explain_wait(state, *job);
  for (const JobId piece : jobs_.splits().pieces_of(id)) {
    if (const TrackedJob& job = *jobs_.find(piece); job.stage != TrackedJob::Stage::kStarted)
      return explain_wait(state, job);
  }
  return jobs_.splits().explain(now, id);
}

std::optional<std::string> GlobalAgent::refusal(const JobPtr& job) {
  const auto refusal_of = [&](Portion portion) {
    RoutedJob routed = prepare(std::move(portion), {});
    return admission_.refusal(routed);
  };
  const JobPtr whole = completed(job);
  if (!whole->split) return refusal_of({whole});
  for (const Members& members : start_groups(*whole)) {
    InstanceRanges instances;
    for (const TaskIndex task : members) instances.push_back({task, 0, whole->tasks[task].instances});
    if (std::optional<std::string> why = refusal_of(make_piece(*whole, whole->id, instances))) return why;
  }
  return std::nullopt;
}

void GlobalAgent::join(ClusterId cluster, Hello hello) {
  if (cluster == clusters_.size()) clusters_.emplace_back(Hello());
  rules_.renew(cluster);
  capacity_ += hello.capacity - clusters_.at(cluster).capacity();
  clusters_[cluster].renew(std::move(hello));
  ledger_.renew(cluster, capacity_);
  forecaster_.reset(cluster);
  preemptor_.renew(cluster);
  jobs_.note_join(cluster);
  service_changed_ = true;
}

void GlobalAgent::disconnect(ClusterId cluster) {
  set_accepts(cluster, false);
  clusters_[cluster].disconnect();
  ledger_.disconnect(cluster);
  jobs_.note_disconnect(cluster);
}

void GlobalAgent::vacate(ClusterId cluster) {
  clusters_.at(cluster).renew(clusters_[cluster].hello());
  clusters_[cluster].disconnect();
  ledger_.vacate(cluster);
}

void GlobalAgent::set_accepts(ClusterId cluster, bool accepts) {
  service_changed_ |= clusters_.at(cluster).accepts() != accepts;
  clusters_[cluster].set_accepts(accepts);
}

void GlobalAgent::set_policy(std::unique_ptr<Router> router, std::unique_ptr<Order> order,
                             std::unique_ptr<Controller> controller) {
  router_ = std::move(router);
  order_ = std::move(order);
  control_.reset();
  if (controller) control_.emplace(std::move(controller));
  cluster_fell_back_ = false;
}

void GlobalAgent::adopt(const JobPtr& job, const InstanceRanges& undone,
                        std::span<const Adopted> dispatched) {
  std::vector<Portion> pieces;
  for (const auto& [portion, cluster, started] : dispatched) {
    RoutedJob routed = prepare(pieces.emplace_back(Portion{completed(portion.job), portion.instances}));
    admission_.admit_dispatched(routed, cluster);
    rank(routed);
    ledger_.presume_use(cluster, routed.queue, least_of(whole_demand(routed), clusters_[cluster].capacity()));
    jobs_.add_dispatched(std::move(routed), cluster, started);
  }
  if (job->split) jobs_.splits().add(completed(job), undone, pieces);
}

void GlobalAgent::withdraw(JobId id) {
  const std::vector<JobId> held = held_parts(jobs_, id);
  jobs_.splits().remove(id);
  for (const JobId each : held) jobs_.remove(each);
}

std::vector<ClusterId> GlobalAgent::possible_clusters(JobId id) const {
  Job job = *jobs_.find(id)->routed.job;
  allow_elastic_nodes(job);
  std::vector<ClusterId> possible;
  for (ClusterId cluster = 0; cluster < clusters_.size(); ++cluster) {
    if (clusters_[cluster].can_ever_hold(job)) possible.push_back(cluster);
  }
  return possible;
}

void GlobalAgent::set_bars(JobId id, std::vector<ClusterId> barred) {
  admission_.set_bars(id, std::move(barred));
  for (const JobId each : held_parts(jobs_, id))
    jobs_.revise(jobs_.at(each), [this](RoutedJob& held) { reassess(held); });
}

RoutedJob GlobalAgent::prepare(Portion portion, Prediction prediction) const {
  RoutedJob routed{std::move(portion.job), std::move(portion.instances), std::move(prediction)};
  routed.resumes = std::ranges::any_of(
      routed.remaining, [](const InstanceRange& range) { return range.history.preemptions > 0; });
  limit_bursting(routed);
  routed.profile = profile_of(*routed.job, routed.prediction.expected, routed.remaining);
  return routed;
}

bool GlobalAgent::limit_bursting(RoutedJob& job) const {
  return apply_burst_after(std::max(job.job->submit, dispatcher_.now()), ledger_.burst_after(job.job->queue),
                           clusters_, job);
}

// A job's cluster lifts the limit by its own clock. Only a router that binds late moves a job that waits in a
// cluster without elastic nodes, so any other gets to route it again.
void GlobalAgent::allow_bursts(Time now) {
  while (TrackedJob* const job = jobs_.pop_burst(now)) {
    jobs_.revise(*job, [this](RoutedJob& routed) {
      if (limit_bursting(routed))
        routed.profile = profile_of(*routed.job, routed.prediction.expected, routed.remaining);
      admission_.review(routed);
    });
    const auto can_burst = [&](ClusterId id) { return clusters_[id].has_elastic_nodes(); };
    if (router_->binding() != Binding::kLate && job->stage == TrackedJob::Stage::kSent &&
        !job->routed.promised && !can_burst(job->cluster) &&
        std::ranges::any_of(*job->routed.eligible, can_burst))
      dispatcher_.send_recall(*job);
  }
}

// Each job that ends pays for a few predictions, so that a long queue costs no pass for each. The first jobs
// teach the most, so a pass is also made each time that their number has quadrupled.
void GlobalAgent::renew_predictions() {
  constexpr std::int64_t kPredictionsPerJob = 10;
  const std::int64_t ended = jobs_.predictor().jobs_ended();
  if (ended < next_renewal_ || order_->run_times() != RunTimes::kPredicted) return;
  std::int64_t tasks = 0;
  for (const JobId id : rules_.held().ids()) {
    TrackedJob& job = jobs_.at(id);
    tasks += std::ssize(job.routed.job->tasks);
    Prediction latest = predict(*job.routed.job);
    if (!latest.differs_from(job.routed.prediction)) continue;
    jobs_.revise(job, [&](RoutedJob& held) {
      held.prediction = std::move(latest);
      held.profile = profile_of(*held.job, held.prediction.expected, held.remaining);
      rank(held);
    });
  }
  next_renewal_ = ended + 1 + std::min(tasks / kPredictionsPerJob, 3 * ended);
}

void GlobalAgent::rank(RoutedJob& job) {
  job.size = dominant_share(job.profile.work, capacity_);
  const OrderFacts facts{
      .work = job.size,
      .path = to_seconds(job.profile.critical_path),
      .demand = shares(job.profile.first_shapes.front(), capacity_) * static_cast<double>(clusters_.size()),
      .arrival = static_cast<double>(whole_of(job.id()))};
  job.rank = order_->rank(facts);
  job.reserves = order_->reserves(facts);
}

void GlobalAgent::reassess(RoutedJob& job) {
  if (limit_bursting(job) || !job.remaining.empty())
    job.profile = profile_of(*job.job, job.prediction.expected, job.remaining);
  admission_.review(job);
  rank(job);
}

void GlobalAgent::review_all_jobs() {
  for (const JobId id : jobs_.ids()) {
    TrackedJob& job = jobs_.at(id);
    if (job.stage == TrackedJob::Stage::kHeld) {
      jobs_.revise(job, [this](RoutedJob& held) { reassess(held); });
      continue;
    }
    jobs_.revise(job, [this](RoutedJob& sent) { admission_.review(sent); });
    if (job.stage == TrackedJob::Stage::kSent && !job.routed.stranded && !job.routed.may_go_to(job.cluster))
      dispatcher_.send_recall(job);
  }
}

}  // namespace fedsched
