// An Order is the ORDER of a ROUTE/ORDER/PLACE policy: it ranks waiting work. The orders themselves are in
// orders/, one to a file.
#pragma once

#include <cstddef>
#include <span>

#include "common/base/time.hpp"
#include "common/model/resources.hpp"
#include "common/scheduling/registry.hpp"

namespace fedsched {

/// OrderFacts are what an order knows about a ready task in a cluster, or about a job that the global agent
/// holds.
struct OrderFacts {
  /// The job's estimated unstarted work, as seconds of the whole cluster (or federation) at its dominant
  /// share.
  double work = 0;
  /// The longest estimated path to the job's end, in seconds.
  double path = 0;
  /// One instance's demand, as shares of the cluster or, for a held job, of an average cluster.
  Amounts demand = {};
  // The fields from here to `job_started` are known only in a cluster, and are 0 for a held job. Times are
  // seconds.
  /// The longest path of any of the job's tasks that has not ended, counting the running ones' time left.
  double job_path = 0;
  /// The task's expected run time, its unstarted instances' work in the unit of `work`, and their number.
  double duration = 0;
  double task_work = 0;
  std::int32_t instances = 0;
  /// One instance's dominant share of the cluster's largest node.
  double width = 0;
  /// How long the cluster's backlog will take, and the federation's. Both are 0 unless the order reranks
  /// `kWithBacklog`.
  double backlog = 0;
  double horizon = 0;
  bool jobs_arriving = false;
  bool job_started = false;

  /// The job's number in the order of submission.
  double arrival = 0;

  // These two are known only in a cluster.
  /// Whether an instance of the task has ended, which shows how long the others take.
  bool measured = false;
  /// Whether the rules have given the job a reservation.
  bool reserved = false;
};

/// Whether an estimate has changed by more than a factor of 1.1. Estimates of time drift constantly, so
/// whatever depends on one is recomputed only then.
inline bool has_moved(double before, double now) { return now > 1.1 * before || now < before / 1.1; }

/// An OrderCandidate is the first waiting task of one demand, offered to `choose` because it fits a node now.
struct OrderCandidate {
  OrderFacts facts;
  /// Seconds since its job was submitted.
  double age = 0;
};

/// When a waiting task's rank goes out of date, so that the queue must ask for it again.
enum class Reranking : std::uint8_t {
  kOnce,
  /// The rank reads `work`, which falls as a job's instances start. It must not read `path`: all of a job's
  /// tasks then share one rank, and the queue can update it without visiting each.
  kWithWork,
  /// The rank reads facts that drift, and is renewed when the job's work or the backlog `has_moved`.
  kWithBacklog
};

/// Where the expected run times come from, which all of a policy's parts and the rules then go by.
enum class RunTimes : std::uint8_t {
  /// The users' estimates.
  kEstimated,
  /// The mean of the user's last two run times, and at most the estimate.
  kLastTwo,
  /// The global agent's RunTimePredictor.
  kPredicted
};

/// An Order says which task is next, among the tasks of one priority and queue. A task that does not fit
/// blocks no task behind it, unless the order `reserves` room for it.
///
/// Orders live in `common` because both agents use them: the global agent ranks the jobs that it holds.
class Order {
 public:
  virtual ~Order() = default;

  /// Lower goes first; ties go to the earlier arrival. The rank must depend on nothing but the facts.
  [[nodiscard]] virtual double rank(const OrderFacts& facts) const = 0;
  [[nodiscard]] virtual Reranking reranking() const { return Reranking::kOnce; }

  /// Whether a task that is at the head of its pool's line, and does not fit, gets a reservation.
  [[nodiscard]] virtual bool reserves(const OrderFacts& /*facts*/) const { return false; }
  /// Whether the head of the line is the oldest job whatever its rank, so that ranks only order the backfill.
  [[nodiscard]] virtual bool oldest_leads() const { return false; }
  /// How long the oldest held job of a pool may wait under steady arrivals before it goes first, with a
  /// reservation, whatever its rank. `share` is the part of the federation that it needs to start, and
  /// `horizon` is in seconds. It is asked only of an order that reranks `kWithBacklog`.
  [[nodiscard]] virtual Time patience(double /*share*/, double /*horizon*/) const { return kNever; }
  [[nodiscard]] virtual RunTimes run_times() const { return RunTimes::kEstimated; }
  /// Whether one instance of an unstarted task runs ahead of everything else, as a probe of how long the
  /// other instances will take.
  [[nodiscard]] virtual bool probes(const OrderFacts& /*facts*/) const { return false; }

  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  [[nodiscard]] virtual bool fell_back() const { return false; }

  /// Whether the order also looks at the cluster's state. If so, `choose` picks each next task.
  [[nodiscard]] virtual bool chooses() const { return false; }
  /// Returns a position in `candidates`, which are sorted by rank. `idle` is the cluster's unreserved shares.
  [[nodiscard]] virtual std::size_t choose(std::span<const OrderCandidate> /*candidates*/,
                                           const Amounts& /*idle*/) const {
    return 0;
  }
};

const Registry<Order>& order_registry();

}  // namespace fedsched
