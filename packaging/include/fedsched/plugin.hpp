// All that a policy from outside fedsched needs. It is a shared library that defines `fedsched_register`, and
// `--plugin FILE` loads it.
//
// Later releases only add to the ends of these structs and of `Parts`, so a plugin keeps working without
// being built again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace fedsched::plugin {

struct Amounts {
  double cores = 0;
  double gibibytes = 0;
  double gpus = 0;
};

/// Bytes a second, or shares of a node's.
struct Rates {
  double net_in = 0;
  double net_out = 0;
  double disk_read = 0;
  double disk_write = 0;
};

/// A job that waits for a cluster. Times are seconds, as expected; no policy sees a true duration.
struct Job {
  /// Amount x seconds, of all its instances.
  Amounts work;
  double critical_path = 0;
  /// What the instances that can start first ask for, together.
  Amounts demand = {};
  double waited = 0;
};

struct Cluster {
  Amounts capacity;
  /// What runs and is ready to, over the capacity, in the scarcest resource.
  double load = 0;
  /// Amount x seconds that its jobs have left.
  Amounts work_left;
  /// What is usable and not reserved, over all nodes.
  Amounts free = {};
  /// Whether the job could start there now.
  bool has_room = false;
  /// Its position in the federation.
  std::size_t id = 0;
};

/// A job or task in a queue.
struct Waiting {
  /// The seconds for which its job's unstarted work would fill the cluster or, before it has one, the
  /// federation.
  double work = 0;
  /// Its job's number in the order of submission.
  double arrival = 0;
};

/// One instance that wants a node.
struct Task {
  Amounts demand;
  double estimate = 0;
  Rates rates = {};
};

struct Node {
  Amounts capacity;
  Amounts free;
  /// Its network and disk; 0 is no limit.
  Rates limits = {};
  /// The shares of those that it has used in the last seconds. They are measured only for a stateful placer.
  Rates used = {};
  /// Its position in the cluster.
  std::size_t id = 0;
};

/// The federation as a controller sees it. Shares are of the nodes that are awake or booting.
struct Federation {
  double now = 0;
  /// The shares that are reserved, and that of the network which is used.
  double cpu = 0;
  double memory = 0;
  double network = 0;
  /// The dominant share that waiting work wants.
  double backlog = 0;
  /// The most loaded cluster's load less the least loaded one's, counting each up to 2.
  double imbalance = 0;
  std::int64_t nodes = 0;
  std::int64_t awake_nodes = 0;
  /// How many more nodes would hold the backlog.
  std::int64_t missing_nodes = 0;
};

/// What a stateful part is made with.
struct Start {
  std::uint64_t seed = 0;
};

// These two are returned by value, so they never grow.
struct Dispatch {
  /// One of the clusters that were offered, or null to delay the job and the queue behind it.
  const Cluster* cluster = nullptr;
  /// The delay's length in seconds. With 0 it lasts until something happens. It ends once all clusters are
  /// idle.
  double delay = 0;
};

struct Action {
  enum class Kind : std::uint8_t { kNothing, kBalance, kMigrate, kScaleUp, kScaleDown };
  Kind kind = Kind::kNothing;
  /// How many nodes to wake or park, at most.
  std::int64_t nodes = 0;
};

/// Decides on the first held job, given the clusters that can ever hold it.
using Route = std::function<Dispatch(const Job&, const std::vector<const Cluster*>&)>;
/// Scores a job when it comes, and again when its work has changed.
using Order = std::function<double(const Waiting&)>;
/// Returns one of the nodes, which all have room for the instance.
using Place = std::function<const Node*(const Task&, const std::vector<const Node*>&)>;
/// Acts every 30 s. An action that has nothing to act on does nothing.
using Control = std::function<Action(const Federation&)>;

/// Each part gets a name for `--policy ROUTE/ORDER/PLACE+CONTROLLER`. Only valid candidates are offered, so
/// no plugin can break a capacity or a rule.
class Parts {
 public:
  // The highest of these scores wins. They may be called from several threads at once, and must depend on
  // nothing but their arguments.
  /// A job is held until some cluster can start it, and then goes to the best of those.
  virtual void add_route(const char* name, const char* description,
                         std::function<double(const Job&, const Cluster&)> score) = 0;
  virtual void add_order(const char* name, const char* description, Order score) = 0;
  virtual void add_place(const char* name, const char* description,
                         std::function<double(const Task&, const Node&)> score) = 0;

  // `make` is called for each agent of each run, from any thread. The function that it returns serves that
  // agent alone, so it may keep state.
  virtual void add_stateful_route(const char* name, const char* description,
                                  std::function<Route(const Start&)> make) = 0;
  virtual void add_stateful_order(const char* name, const char* description,
                                  std::function<Order(const Start&)> make) = 0;
  virtual void add_stateful_place(const char* name, const char* description,
                                  std::function<Place(const Start&)> make) = 0;
  virtual void add_controller(const char* name, const char* description,
                              std::function<Control(const Start&)> make) = 0;

 protected:
  ~Parts() = default;
};

}  // namespace fedsched::plugin

extern "C" __attribute__((visibility("default"))) void fedsched_register(fedsched::plugin::Parts& parts);
