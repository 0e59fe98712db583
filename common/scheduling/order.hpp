// An Order is the ORDER of a ROUTE/ORDER/PLACE policy: it ranks waiting work. The orders themselves are in
// orders/, one to a file.
#pragma once

#include <cstddef>
#include <span>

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
  /// One instance's demand, as shares of the cluster or, for a held job, of an average cluster. Set only for
  /// an order that `chooses`.
  Amounts demand = {};

  // The fields from here to `job_started` are set only for an order that `plans`, and only in a cluster;
  // otherwise they are 0. Times are seconds.

  /// The longest path of any of the job's tasks that has not ended, counting the running ones' time left.
  double job_path = 0;
  /// The task's estimate, its unstarted instances' work in the unit of `work`, and their number.
  double duration = 0;
  double task_work = 0;
  std::int32_t instances = 0;
  /// One instance's dominant share of the cluster's largest node.
  double width = 0;
  /// How long the cluster's backlog will take, and the federation's.
  double backlog = 0;
  double horizon = 0;
  bool jobs_arriving = false;
  bool job_started = false;

  /// The job's number in the order of submission. Set for every order.
  double arrival = 0;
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

/// An Order says which task is next, among the tasks of one priority and queue. A task that does not fit
/// blocks no task behind it, unless the order `reserves`.
///
/// Orders live in `common` because both agents use them: the global agent ranks the jobs that it holds.
class Order {
 public:
  virtual ~Order() = default;

  /// Lower goes first; ties go to the earlier arrival. The rank must depend on nothing but the facts.
  [[nodiscard]] virtual double rank(const OrderFacts& facts) const = 0;
  /// Whether `rank` reads `work`, which falls as a job's instances start. If so, it must not read `path`: all
  /// of a job's tasks then share one rank, and the queue can update it without visiting each.
  [[nodiscard]] virtual bool follows_work() const { return false; }

  /// Whether `rank` reads the facts about the backlog. If so, the queue ranks its tasks again when those
  /// facts change, and takes a finished instance's run time as the estimate for the rest of its task.
  [[nodiscard]] virtual bool plans() const { return false; }
  /// Whether one instance of an unstarted task runs ahead of everything else, as a probe of how long the
  /// other instances will take. Asked only of an order that `plans`.
  [[nodiscard]] virtual bool probes(const OrderFacts& /*facts*/) const { return false; }
  /// Whether a node is reserved for the first task, which fits nowhere, until that node has room. Asked only
  /// of an order that `plans`.
  [[nodiscard]] virtual bool reserves_node(const OrderFacts& /*facts*/) const { return false; }
  /// Whether the first task gets a reservation if it does not fit, which the others may only backfill around.
  [[nodiscard]] virtual bool reserves() const { return false; }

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
