// A gang's instances start together or not at all. A gang is one task, or all the tasks of a job that give it
// the same name.
#pragma once

#include <boost/container/small_vector.hpp>

#include <memory>
#include <optional>
#include <vector>

#include "common/model/task.hpp"

namespace fedsched {

struct Job;

/// A Unit is the least that can start: a whole gang, or one instance of any other task. It points into its
/// job.
struct Unit {  // NOLINT(bugprone-exception-escape): moving the parts never allocates
  struct Part {
    const Task* task = nullptr;
    std::int32_t count = 0;
  };
  /// In the order of the job's tasks. Never empty.
  boost::container::small_vector<Part, 1> parts;

  /// Its first task.
  [[nodiscard]] const Task& task() const { return *parts.front().task; }
  [[nodiscard]] bool has_several_tasks() const { return parts.size() > 1; }
  [[nodiscard]] bool is_gang() const { return has_several_tasks() || parts.front().count > 1; }
  /// Whether room for one instance, on any node, is all that it needs.
  [[nodiscard]] bool is_plain() const { return !is_gang() && task().selector.empty(); }
  [[nodiscard]] std::int64_t instances() const;
  /// The sum over its instances.
  [[nodiscard]] Resources demand() const;
  /// 0 for a plain unit, and otherwise a hash of all that decides where it fits, apart from one task's
  /// demand.
  [[nodiscard]] std::uint32_t kind() const;
};

/// The tasks of a job that start together, ascending.
using Members = boost::container::small_vector<TaskIndex, 1>;

/// Divides the job's tasks into those that start together, in the order of their first tasks.
std::vector<Members> start_groups(const Job& job);
Unit unit_of(const Job& job, const Members& members);
/// Returns the unit of each of the job's `start_groups`.
std::vector<Unit> units_of(const Job& job);

/// Returns a job that stands for a unit of this one in a question to a cluster.
std::shared_ptr<const Job> with_only(const Job& job, const Unit& unit);

/// Gives all tasks of each named gang the parents of any of them, and their latest submit time, so that they
/// become ready together. Throws InputError if one of them comes after another.
void join_gangs(Job& job);

/// The first of the job's units that needs more than the whole quota, if any does.
std::optional<Unit> first_beyond(const Job& job, const Resources& quota);

}  // namespace fedsched
