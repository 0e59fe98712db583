// All that a policy from outside fedsched needs. It is a shared library that defines `fedsched_register`, and
// `--plugin FILE` loads it.
//
// Later releases only add to the ends of these structs and of `Parts`, so a plugin keeps working without
// being built again. Its functions may be called from several threads at once, and must depend on nothing but
// their arguments.
#pragma once

#include <functional>

namespace fedsched::plugin {

struct Amounts {
  double cores = 0;
  double gibibytes = 0;
  double gpus = 0;
};

/// A job that waits for a cluster. Times are seconds, by the estimates; no policy sees a true duration.
struct Job {
  /// Amount x seconds, of all its instances.
  Amounts work;
  double critical_path = 0;
};

struct Cluster {
  Amounts capacity;
  /// What runs and is ready to, over the capacity, in the scarcest resource.
  double load = 0;
  /// Amount x seconds that its jobs have left.
  Amounts work_left;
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
};

struct Node {
  Amounts capacity;
  Amounts free;
};

/// Each part gets a name for `--policy ROUTE/ORDER/PLACE`, and the highest score wins. Only valid candidates
/// are scored, so no plugin can break a capacity or a rule.
class Parts {
 public:
  /// A job is held until some cluster can start it, and then goes to the best of those.
  virtual void add_route(const char* name, const char* description,
                         std::function<double(const Job&, const Cluster&)> score) = 0;
  virtual void add_order(const char* name, const char* description,
                         std::function<double(const Waiting&)> score) = 0;
  virtual void add_place(const char* name, const char* description,
                         std::function<double(const Task&, const Node&)> score) = 0;

 protected:
  ~Parts() = default;
};

}  // namespace fedsched::plugin

extern "C" __attribute__((visibility("default"))) void fedsched_register(fedsched::plugin::Parts& parts);
