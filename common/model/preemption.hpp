// These are the messages by which the agents preempt: stop running work so that a waiting job can start.
//
// The global agent knows who is entitled to what, and only a cluster knows its nodes. So the global agent
// names the Contenders, each cluster offers its cheapest victims, and the global agent picks one offer.
#pragma once

#include "common/model/job.hpp"

namespace fedsched {

/// A Contender is a waiting job for which work may be stopped.
struct Contender {
  /// The job, with only the tasks of the unit that waits.
  JobPtr job;
  /// The first of those tasks' position in the job.
  TaskIndex task = 0;
  Tier tier = 0;
  /// The most units that it may get room for.
  std::int32_t units = 1;
  /// Whether that keeps its queue within its guarantee. If not, it has only its priority to go by.
  bool reclaims = false;
  /// What victims from its own queue must give up, so that it is within that queue's quota.
  Resources beyond_quota = {};

  /// A job's id and a task's position stand for their contents.
  friend bool operator==(const Contender& a, const Contender& b) {
    return a.job->id == b.job->id && std::tie(a.task, a.tier, a.units, a.reclaims, a.beyond_quota) ==
                                         std::tie(b.task, b.tier, b.units, b.reclaims, b.beyond_quota);
  }
};

/// A GuaranteeUse tells a cluster whether a queue is borrowing.
struct GuaranteeUse {
  std::string queue;
  Resources guarantee;
  /// What the queue will use in the other clusters once the preemptions that are under way are over.
  Resources elsewhere;

  friend bool operator==(const GuaranteeUse&, const GuaranteeUse&) = default;
};

/// PreemptionTerms are what a cluster must know of the federation in order to choose victims.
struct PreemptionTerms {
  PreemptionRules rules;
  /// The federation's capacity, by which all clusters measure lost work alike.
  Resources capacity;
  std::vector<GuaranteeUse> guarantees;

  friend bool operator==(const PreemptionTerms&, const PreemptionTerms&) = default;
};

/// A PreemptionInquiry asks a cluster what it would stop for each contender. Every summary answers it, until
/// the next one replaces it.
struct PreemptionInquiry {
  PreemptionTerms terms;
  std::vector<Contender> contenders;

  friend bool operator==(const PreemptionInquiry&, const PreemptionInquiry&) = default;
};

/// A PreemptionOffer is a cluster's answer for one contender.
struct PreemptionOffer {
  JobId job = 0;
  /// How many units it can make room for, and whether the first of them needs no victim.
  std::int32_t units = 0;
  bool has_free_room = false;
  /// The work that the victims would lose, in seconds of the whole federation.
  double loss = 0;

  friend bool operator==(const PreemptionOffer&, const PreemptionOffer&) = default;
};

/// A Preempt tells the cluster that has a job to make room for it, if it still can.
struct Preempt {
  PreemptionTerms terms;
  Contender contender;
};

/// A WaitingUnit is the first ready task of a job that can no longer move to another cluster.
struct WaitingUnit {
  JobId job = 0;
  TaskIndex task = 0;
  /// How many of the task's units have no room being made for them.
  std::int32_t units = 0;

  friend bool operator==(const WaitingUnit&, const WaitingUnit&) = default;
};

/// A PreemptionState is the part of a cluster's summary that preemption needs.
struct PreemptionState {
  /// The lowest priority of any running work that is preemptible.
  std::optional<std::int32_t> lowest_priority;
  /// The jobs for which room is being made, ascending. They stay in the cluster.
  std::vector<JobId> promised;
  /// The first few jobs that wait and cannot move; listed only while preemptible work runs.
  std::vector<WaitingUnit> waiting;
  std::vector<PreemptionOffer> offers;

  friend bool operator==(const PreemptionState&, const PreemptionState&) = default;
};

/// A PreemptionCause says for whom, and by what right, an instance is stopped.
struct PreemptionCause {
  /// The job that gets the room; never a piece.
  JobId by = 0;
  std::string name;
  std::string queue;
  /// Whether it is for that job's guarantee, and not for its priority.
  bool reclaims = false;
  /// How long the instance has to end after SIGTERM.
  Time grace = 0;

  friend bool operator==(const PreemptionCause&, const PreemptionCause&) = default;
};

/// Returns text such as "for job 'train', which has a higher priority".
std::string describe(const PreemptionCause& cause);

}  // namespace fedsched
