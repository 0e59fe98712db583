#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "common/model/gang.hpp"
#include "common/model/pieces.hpp"
#include "common/model/reason.hpp"

namespace fedsched {

/// SplitJobs take the split jobs through their task graphs, which a cluster does for any other job. Once a
/// task's parents have ended in every cluster, they *release* its instances as a piece.
///
/// A task with a `parallelism` is released one instance at a time. Any other is released whole, and the
/// global agent divides that piece as it finds room.
class SplitJobs {
 public:
  /// `undone` are the instances that have not ended. The `open` pieces, which exist already, have some of
  /// them.
  void add(const JobPtr& job, const InstanceRanges& undone, std::span<const Portion> open);
  /// Forgets a job. Its pieces are the caller's to remove.
  void remove(JobId job) { jobs_.erase(job); }

  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  [[nodiscard]] std::vector<JobId> ids() const;
  /// The pieces that have not ended, ascending; none for a job that is not here.
  [[nodiscard]] std::vector<JobId> pieces_of(JobId job) const;
  /// Says why some of the job has not been released, if some has not.
  [[nodiscard]] std::optional<Reason> explain(Time now, JobId job) const;

  /// When `release` next has something to return.
  [[nodiscard]] Time next_release() const { return due_.empty() ? kNever : std::get<0>(*due_.begin()); }
  std::vector<Portion> release(Time now);
  /// Makes a new piece of instances that have been taken from `piece`, and are numbered as in it.
  Portion split_off(const Job& piece, InstanceRanges instances);
  /// Notes that all instances of a piece have ended. The job ends with its last piece.
  void note_end(JobId piece);

 private:
  /// A task, or the tasks of one gang.
  struct Group {  // NOLINT(bugprone-exception-escape): moving the members never allocates
    Members members;
    InstanceRanges unreleased = {};
    std::int64_t open_pieces = 0;
    std::size_t parents_left = 0;
    /// Once for each link from one of its tasks.
    std::vector<std::size_t> children = {};

    [[nodiscard]] bool has_ended() const { return unreleased.empty() && open_pieces == 0; }
  };
  struct Split {
    JobPtr job;
    std::vector<Group> groups = {};
    /// By task.
    std::vector<std::size_t> group_of = {};
    std::size_t groups_left = 0;
    /// Each open piece's group.
    std::map<JobId, std::size_t> pieces = {};
    std::uint32_t last_number = 0;
  };

  static Portion open_piece(Split& split, InstanceRanges instances);
  void make_due(const Split& split, std::size_t group);

  std::unordered_map<JobId, Split> jobs_;
  /// When a job's group may release instances. Entries of removed jobs stay until then.
  std::set<std::tuple<Time, JobId, std::size_t>> due_;
};

}  // namespace fedsched
