#include "global/hub/hub.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <set>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "global/api/call.hpp"
#include "global/hub/wait_reporter.hpp"
#include "transport/kubernetes/watch.hpp"

namespace fedsched::hub {
namespace {

using CallKind = RequestQueue::Call::Kind;
using EventType = JobWriter::EventType;

constexpr Time kSyncPeriod = kSecond / 10;

/// No HTTP header has a line break, so no user's key is one of these.
std::string key_prefix(const std::string& kube_namespace) { return "hub\n" + kube_namespace + "\n"; }

/// A job that has been pruned has ended, and it is no longer known how.
JobRecord record_or_pruned(const LiveGlobalAgent& agent, Time now, JobId id) {
  if (const auto record = agent.find(id)) return *record;
  JobRecord pruned{id, {}, {}, 0, JobState::kFailed};
  pruned.ended = now;
  pruned.message = "its job has ended, and was pruned before its result was read";
  return pruned;
}

/// Only Kubernetes' own audit log can say who has changed a Job.
LogEvent hub_audit_event(const char* action, const std::string& kube_namespace, JobId id) {
  return audit_event(action, {"hub:" + kube_namespace, Role::kUser}, {{"jobs", std::to_string(id)}});
}

bool is_unwanted(const ManagedJob& job) {
  return (job.is_deleted || is_finished(job.status)) && !job.record.cancelling && !job.record.failing;
}

/// A JobController reconciles the hub's Jobs with the agent's jobs. It is for one thread.
class JobController {
 public:
  JobController(const HubSettings& settings, const ApiContext& context, const EventLog& log)
      : context_(context),
        log_(log),
        api_(kubernetes::find_connection({settings.kubeconfig, settings.context, {}, {}}), AgentClock()),
        writer_(
            api_, [this](const std::string& uid) { return find(uid); }, events_),
        reporter_(context, writer_),
        class_watch_(api_, "/apis/scheduling.k8s.io/v1/priorityclasses",
                     {[this](const Document& object) { put_class(object); },
                      [this](const std::string& uid) { classes_.erase(uid); }},
                     events_) {
    for (const auto& [name, queue] : settings.queues) {
      watches_.try_emplace(
          name, api_, kubernetes::path_of(name, "jobs", {}, "/apis/batch/v1"),
          kubernetes::Watch::Listener{[this, own = queue](const Document& object) { put_job(object, own); },
                                      [this](const std::string& uid) { remove_job(uid); }},
          events_);
      unswept_.insert(name);
    }
  }

  void run_once() {
    class_watch_.pump();
    for (auto& [name, watch] : watches_) watch.pump();
    writer_.pump();
    pollfd socket{api_.descriptor(), POLLIN, 0};
    const Time wait = std::clamp<Time>(std::min(api_.wake_time(), sync_at_) - api_.now(), 0, kSyncPeriod);
    ::poll(&socket, 1, static_cast<int>(wait * 1000 / kSecond) + 1);
    api_.poll();
    if (api_.now() >= sync_at_) sync();
    log_.write(std::exchange(events_, {}));
  }

 private:
  struct PriorityClass {
    std::string name;
    std::int32_t value = 0;
    bool is_default = false;
  };
  /// What a call to the agent has found. It counts only once the call has been committed.
  struct Outcome {
    ManagedJob* job = nullptr;
    JobRecord record = {};
    std::string refusal = {};
    bool is_final = false;
  };

  ManagedJob* find(const std::string& uid) {
    const auto found = jobs_.find(uid);
    return found != jobs_.end() ? &found->second : nullptr;
  }

  void put_class(const Document& object) {
    const double value = std::clamp(to_number(object.text_at({"value"})).value_or(0), -2.1e9, 2.1e9);
    classes_[object.text_at({"metadata", "uid"})] = {object.text_at({"metadata", "name"}),
                                                     static_cast<std::int32_t>(value),
                                                     object.text_at({"globalDefault"}) == "true"};
  }

  void put_job(const Document& object, const std::string& queue) {
    if (!is_managed(object)) return;
    const std::string uid = object.text_at({"metadata", "uid"});
    const auto [entry, is_new] = jobs_.try_emplace(
        uid,
        ManagedJob{uid, object.text_at({"metadata", "namespace"}), object.text_at({"metadata", "name"})});
    ManagedJob& job = entry->second;
    const std::uint64_t digest = job.digest;
    job.update(object, queue);
    if (is_new && is_finished(job.status)) {
      jobs_.erase(entry);
      return;
    }
    if (is_new) arrivals_.emplace(object.text_at({"metadata", "creationTimestamp"}), uid);
    if (job.record.id != 0 && digest != 0 && job.digest != digest)
      writer_.add_event(job, EventType::kWarning, "Ignored",
                        "a change to a Job that is queued has no effect");
  }

  void remove_job(const std::string& uid) {
    if (ManagedJob* const job = find(uid)) job->is_deleted = true;
  }

  void sync() {
    const Time start = api_.now();
    Time pause = kSyncPeriod;
    for (const auto step :
         {&JobController::sweep, &JobController::submit_arrivals, &JobController::follow_jobs}) {
      try {
        (this->*step)();
      } catch (const Rejection&) {
        pause = kSecond;  // the store's disk is full, or the agent is stopping
      }
    }
    for (auto& [uid, job] : jobs_) {
      if (!job.is_deleted && !is_finished(job.status) && (job.record.id != 0 || job.submit_at != 0))
        writer_.write_status(job);
    }
    reporter_.advance(api_.now(), jobs_);
    // With many Jobs, the agent's loop must not spend its time on this.
    sync_at_ = api_.now() + std::max(pause, 4 * (api_.now() - start));
  }

  /// What the work adds to `audited_` is logged once it has been committed.
  void call_agent(CallKind kind, const RequestQueue::Work& work) {
    audited_.clear();
    context_.requests.call(kind, work);
    context_.audit.write(audited_);
  }

  /// Cancels the jobs whose Jobs were deleted while nothing was watching.
  void sweep() {
    for (const std::string& name : std::set(unswept_)) {
      if (!watches_.at(name).has_listed()) continue;
      call_agent(CallKind::kChange, [&](LiveGlobalAgent& agent, Time now) {
        for (const auto& [uid, id] : agent.store().unfinished_under(key_prefix(name))) {
          if (jobs_.contains(uid)) continue;
          agent.cancel(now, id);
          audited_.push_back(hub_audit_event("cancel", name, id));
        }
      });
      unswept_.erase(name);
    }
  }

  /// Returns the job with its class's priority, unless an annotation has set one.
  JobSpec prioritised(ManagedJob& job) {
    JobSpec spec = *job.spec;
    const auto found = std::ranges::find_if(classes_, [&](const auto& entry) {
      return job.priority_class.empty() ? entry.second.is_default : entry.second.name == job.priority_class;
    });
    if (spec.job.priority == 0 && found != classes_.end()) spec.job.priority = found->second.value;
    const std::string note = fmt::format("the priority class {} has no effect: it was not found in the hub",
                                         quote(job.priority_class));
    if (found == classes_.end() && !job.priority_class.empty() && std::ranges::count(job.notes, note) == 0)
      job.notes.push_back(note);
    return spec;
  }

  Outcome submit(LiveGlobalAgent& agent, Time now, ManagedJob& job) {
    // A federation that has just started may still be waiting for the cluster that suits the job.
    constexpr Time kGrace = 10 * kSecond;
    const std::string key = key_prefix(job.kube_namespace) + job.uid;
    std::optional<Receipt> receipt = agent.store().find_receipt(key);
    if (!receipt && (job.is_deleted || job.facts.is_suspended || is_finished(job.status))) return {&job};
    if (!receipt && !job.spec) return {&job, {}, job.problem, true};
    try {
      if (!receipt) {
        receipt = agent.submit(now, {prioritised(job)}, key, 0);
        audited_.push_back(hub_audit_event("submit", job.kube_namespace, receipt->first));
      }
    } catch (const Rejection& rejection) {
      if (rejection.kind() != Rejection::Kind::kCannotRun || agent.alive_clusters(now) == 0)
        job.refused_since = now;
      job.refused_since = std::min(job.refused_since, now);
      return {&job, {}, rejection.what(), now >= job.refused_since + kGrace};
    }
    return {&job, record_or_pruned(agent, now, receipt->first)};
  }

  /// Submits the new Jobs, oldest first.
  void submit_arrivals() {
    constexpr std::size_t kMostAtOnce = 1000;
    if (!class_watch_.has_listed() && class_watch_.problem().empty()) return;
    std::vector<ManagedJob*> due;
    std::erase_if(arrivals_, [&](const auto& arrival) {
      ManagedJob* const job = find(arrival.second);
      if (job == nullptr || job->record.id != 0 || has_ended(job->record.state)) return true;
      const bool is_held = job->submit_at != 0 && job->facts.is_suspended && !job->is_deleted;
      if (!is_held && job->submit_at <= api_.now() && due.size() < kMostAtOnce) due.push_back(job);
      return false;
    });
    if (due.empty()) return;
    std::vector<Outcome> outcomes;
    call_agent(CallKind::kSubmission, [&](LiveGlobalAgent& agent, Time now) {
      for (ManagedJob* const job : due) outcomes.push_back(submit(agent, now, *job));
    });
    for (Outcome& outcome : outcomes) {
      ManagedJob& job = *outcome.job;
      job.submit_at = api_.now() + (outcome.refusal.empty() ? 0 : kSecond);
      if (outcome.record.id == 0 && (job.is_deleted || is_finished(job.status))) {
        job.record.state = JobState::kCancelled;  // so that it is forgotten
        continue;
      }
      if (outcome.is_final) {
        outcome.record.state = JobState::kFailed;
        outcome.record.ended = api_.now();
        outcome.record.message = outcome.refusal;
      } else if (!outcome.refusal.empty() &&
                 std::exchange(job.last_reason, outcome.refusal) != outcome.refusal) {
        writer_.add_event(job, EventType::kWarning, "Waiting", outcome.refusal);
      }
      set_record(job, std::move(outcome.record));
    }
  }

  JobRecord follow(LiveGlobalAgent& agent, Time now, const ManagedJob& job) {
    const JobId id = job.record.id;
    if (is_unwanted(job) && agent.find(id)) {
      agent.cancel(now, id);
      audited_.push_back(hub_audit_event("cancel", job.kube_namespace, id));
    }
    if (job.facts.is_suspended != job.record.suspended) agent.set_suspended(now, id, job.facts.is_suspended);
    JobRecord record = record_or_pruned(agent, now, id);
    if (record.suspended != job.record.suspended && !has_ended(record.state))
      audited_.push_back(hub_audit_event(record.suspended ? "suspend" : "resume", job.kube_namespace, id));
    return record;
  }

  /// Passes on deletions and suspensions, and reads what has become of the jobs.
  void follow_jobs() {
    std::erase_if(jobs_, [](const auto& entry) {
      const ManagedJob& job = entry.second;
      return has_ended(job.record.state) && (job.is_deleted || is_finished(job.status));
    });
    std::vector<Outcome> outcomes;
    bool has_changes = false;
    for (auto& [uid, job] : jobs_) {
      if (job.record.id == 0 || has_ended(job.record.state)) continue;
      outcomes.push_back({&job});
      has_changes |= is_unwanted(job) || job.facts.is_suspended != job.record.suspended;
    }
    if (outcomes.empty()) return;
    call_agent(has_changes ? CallKind::kChange : CallKind::kRead, [&](LiveGlobalAgent& agent, Time now) {
      for (Outcome& outcome : outcomes) outcome.record = follow(agent, now, *outcome.job);
    });
    for (Outcome& outcome : outcomes) set_record(*outcome.job, std::move(outcome.record));
  }

  void set_record(ManagedJob& job, JobRecord record) {
    const JobRecord before = std::exchange(job.record, std::move(record));
    if (job.record.id != 0) job.spec = nullptr;
    if (job.record.id != before.id || job.record.state != before.state) {
      job.explain_pause = job.record.state == JobState::kRunning ? 15 * kSecond : kSecond;
      job.explain_at = api_.now() + job.explain_pause;
    }
    if (!job.is_deleted && !is_finished(job.status)) writer_.add_changes(job, before);
  }

  const ApiContext& context_;
  const EventLog& log_;
  std::vector<LogEvent> events_;
  std::vector<LogEvent> audited_;
  kubernetes::Api api_;
  JobWriter writer_;
  WaitReporter reporter_;
  kubernetes::Watch class_watch_;
  /// By namespace.
  std::map<std::string, kubernetes::Watch> watches_;
  /// The namespaces that `sweep` has yet to do.
  std::set<std::string> unswept_;
  /// These two are by UID.
  std::map<std::string, PriorityClass> classes_;
  std::map<std::string, ManagedJob> jobs_;
  /// The UIDs of the Jobs that may not have been submitted, by their creation times.
  std::multimap<std::string, std::string> arrivals_;
  Time sync_at_ = 0;
};

}  // namespace

std::jthread follow_hub(const HubSettings& settings, const ApiContext& context, const EventLog& log) {
  std::unique_ptr<JobController> first;
  try {
    first = std::make_unique<JobController>(settings, context, log);
  } catch (const InputError& problem) {
    throw InputError(std::string("the hub: ") + problem.what());
  }
  return std::jthread([&log, controller = std::move(first)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        controller->run_once();
      } catch (const std::exception& problem) {
        log.write({{LogEvent::Level::kWarning, "hub_failed", {{"reason", problem.what()}}}});
        std::this_thread::sleep_for(std::chrono::seconds(1));
      }
    }
  });
}

}  // namespace fedsched::hub
