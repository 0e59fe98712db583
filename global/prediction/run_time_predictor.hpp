#pragma once

#include <boost/container/static_vector.hpp>

#include <array>
#include <optional>
#include <span>

#include "global/prediction/peer_groups.hpp"
#include "global/prediction/run_time_distribution.hpp"
#include "global/prediction/task_traits.hpp"

namespace fedsched {

/// The RunTimePredictor learns online how long tasks run. It hears of a run time only once the job has ended,
/// and until then only of how long the job has lasted.
///
/// A task's distribution is a mixture of its estimate and of the latest runs of its *peers*, which are found
/// at several *levels*, from all tasks down to those of the same user and name. Two things are learned
/// besides the runs: how far each level is to be trusted over the broader ones, and how a run time scales
/// with the estimate, which lets a peer with another estimate count too.
class RunTimePredictor {
 public:
  static constexpr std::size_t kLevels = 7;

  struct Moments {
    Time mean = 0;
    /// The standard deviation of the run time's logarithm.
    double sigma = 0;
  };

  [[nodiscard]] RunTimeDistribution predict(Time now, const TaskTraits& task) const;
  /// Sums up the same distribution, which is several times quicker.
  [[nodiscard]] Moments moments(Time now, const TaskTraits& task) const;
  /// The mean of the last two run times of the task's user, by which EASY++ goes.
  [[nodiscard]] std::optional<Time> mean_of_last_two(const TaskTraits& task) const;

  void note_start(Time now, const Job& job);
  /// Learns each task's run time, unless that is kNever. Returns what `restore` needs to learn it again.
  std::vector<PastRun> note_end(const Job& job, std::span<const Time> run_times);
  /// Notes that a job no longer runs, without having shown how long it takes.
  void note_stop(JobId job);
  /// Learns from a run that ended before this predictor was made.
  void restore(const PastRun& run) { learn(run, opinions_on(0, run.traits)); }
  /// How often `note_end` has been called.
  [[nodiscard]] std::int64_t jobs_ended() const { return jobs_ended_; }

 private:
  /// An Opinion is what one level's peers say of a task.
  struct Opinion {
    /// Their mean logarithm of run time over estimate, and that of the broader levels' mixture.
    float own = 0;
    float broader = 0;
    std::uint8_t peers = 0;
  };
  using Opinions = std::array<Opinion, kLevels>;
  /// A peer's logarithm of run time over estimate, as it bears on the task in question.
  struct Vote {
    double log_ratio;
    double weight;
  };
  /// How many ended and running peers a group keeps.
  static constexpr std::size_t kMostEnded = 16;
  static constexpr std::size_t kMostRunning = 4;
  using Votes = boost::container::static_vector<Vote, (kLevels * (kMostEnded + kMostRunning)) + 1>;
  /// A Slope fits a line through the origin by least squares.
  struct Slope {
    double products = 0;
    double squares = 0;

    void add(double x, double y) {
      products += x * y;
      squares += x * x;
    }
    /// `prior` counts as much as points whose squares of x sum to `strength`.
    [[nodiscard]] double value(double prior, double strength) const {
      return (products + (prior * strength)) / (squares + strength);
    }
  };
  /// The levels' trust is learned from one task of each job, whose opinions are taken when the job starts.
  struct StartedJob {
    TaskIndex task = 0;
    TaskTraits traits;
    Opinions opinions;
    /// Whether all its instances started together, so that its age is their run time so far.
    bool is_timed = false;
  };

  /// Appends the votes of one level's peers, with weights that sum to 1, and returns their mean.
  double add_votes(Time now, double log_estimate, std::size_t level, const PeerGroup& group,
                   Votes& votes) const;
  [[nodiscard]] Opinions opinions_on(Time now, const TaskTraits& task) const;
  /// The votes of all levels that matter and that of the estimate, with weights that sum to 1.
  [[nodiscard]] Votes mixture(Time now, const TaskTraits& task) const;
  /// The position in `trusts_` for a level with so many peers.
  static std::size_t trust_index(const TaskTraits& task, std::size_t level, std::size_t peers);
  /// The level's weight against the broader ones.
  [[nodiscard]] double trust_in(const TaskTraits& task, std::size_t level, std::size_t peers) const;
  /// `opinions` are those from before the run began.
  void learn(const PastRun& run, const Opinions& opinions);

  PeerGroups groups_;
  std::unordered_map<JobId, StartedJob> started_;
  std::array<Slope, 2 * kLevels * 3> trusts_{};
  /// How the logarithm of run time over estimate changes with that of the estimate, and the means of the two.
  Slope scaling_;
  double mean_log_estimate_ = 0;
  double mean_log_ratio_ = 0;
  /// How many runs have ended, of tasks with an estimate and without.
  std::int64_t estimated_runs_ = 0;
  std::int64_t other_runs_ = 0;
  std::int64_t jobs_ended_ = 0;
};

}  // namespace fedsched
