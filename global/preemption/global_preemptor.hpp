#pragma once

#include "global/dispatcher.hpp"

namespace fedsched {

/// The GlobalPreemptor is the global agent's side of preemption; see common/model/preemption.hpp. It finds
/// the jobs that are entitled to stop others, asks their clusters for offers, and takes the best.
///
/// It runs only when routing has nothing left to do, and takes one offer at a time, so that each is judged
/// by what the queues use after the last.
class GlobalPreemptor {
 public:
  /// All but `rules` must outlive it.
  GlobalPreemptor(const PreemptionRules& rules, const QueueLedger& ledger, const JobTracker& jobs,
                  Dispatcher& dispatcher)
      : rules_(rules), ledger_(ledger), jobs_(jobs), dispatcher_(dispatcher) {}

  /// Notes a cluster that is new, or that has forgotten its last inquiry.
  void renew(ClusterId cluster);
  void run();
  /// Sends on a job that has been recalled in order to preempt in another cluster.
  void send_moved(const RoutedJob& job, ClusterId cluster);

 private:
  struct Entry {
    const TrackedJob* job = nullptr;
    Contender contender;
    /// Whether it can be given room only in the cluster that has it.
    bool is_bound = false;
  };
  struct Asked {
    PreemptionInquiry inquiry;
    /// The offers count once the cluster has acknowledged this command.
    std::uint64_t command = 0;
  };

  /// What the job is entitled to for so many units of this demand. The result has no job.
  [[nodiscard]] std::optional<Contender> entitlement(const RoutedJob& job, const Resources& demand,
                                                     std::int32_t units) const;
  /// The contenders, the most entitled first.
  [[nodiscard]] std::vector<Entry> find_entries() const;
  void add_unstarted(QueueId queue, std::vector<Entry>& entries) const;
  void add_entry(const TrackedJob& job, const Unit& unit, std::int32_t units, bool is_bound,
                 std::vector<Entry>& entries) const;
  [[nodiscard]] bool is_for(const Entry& entry, ClusterId cluster) const;
  [[nodiscard]] PreemptionTerms terms_for(ClusterId cluster) const;
  [[nodiscard]] PreemptionInquiry inquiry_for(ClusterId cluster, const std::vector<Entry>& entries) const;

  /// Returns whether it has taken an offer for the entry.
  bool take_best_offer(const Entry& entry);
  void preempt_in(ClusterId cluster, const Contender& contender);

  PreemptionRules rules_;
  const QueueLedger& ledger_;
  const JobTracker& jobs_;
  Dispatcher& dispatcher_;

  /// By cluster.
  std::vector<Asked> asked_;
  /// Whether the last thing that it did was to ask.
  bool has_just_asked_ = false;
  /// The lowest priority of any preemptible work that runs, as of this round.
  std::optional<std::int32_t> lowest_priority_;
  /// The contender that is on its way to another cluster.
  Contender moving_;
  /// When each job may have another try. An offer can be gone by the time that it is taken.
  std::map<JobId, Time> pauses_;
};

}  // namespace fedsched
