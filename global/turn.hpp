#pragma once

#include <vector>

#include "global/job_line.hpp"

namespace fedsched {

/// A Turn is the held jobs that the rules let a router choose from: those that have as much right to go next
/// as its *leader*, which means the same queue and no lower priority. Jobs leave it as they are sent.
class Turn {
 public:
  enum class Kind : std::uint8_t {
    /// No cluster is known to be open to any held job.
    kWaiting,
    /// The leader is the first job in line that a cluster is open to.
    kStartable,
    /// The same, and no other job may go ahead of it.
    kAlone
  };

  /// The turn is empty if `leader` is null. Both must outlive it.
  Turn(const JobLine& held, const RoutedJob* leader, Kind kind) : held_(held), leader_(leader), kind_(kind) {}

  [[nodiscard]] bool empty() const { return oldest() == nullptr; }
  // Each of these returns null if there is no such job.
  /// Returns the first job in line that some cluster `is_open_to`, as of the start of the turn. It is not
  /// looked for if the router's binding is `kBlind`.
  [[nodiscard]] const RoutedJob* startable() const { return kind_ == Kind::kWaiting ? nullptr : leader_; }
  [[nodiscard]] const RoutedJob* first(std::size_t view = 0) const {
    return among_own([&] { return held_.first_in(leader_->queue, view); });
  }
  [[nodiscard]] const RoutedJob* oldest() const {
    return among_own([&] { return held_.oldest_in(leader_->queue); });
  }
  [[nodiscard]] const RoutedJob* first_that_fits(const WindowBound& bound, const JobWindow& window,
                                                 std::size_t view = 0) const {
    const RoutedJob* const job =
        among_own([&] { return held_.first_that_fits_in(leader_->queue, view, bound, window); });
    return job != nullptr && kind_ == Kind::kAlone && job->profile.first_length > window(*job) ? nullptr
                                                                                               : job;
  }
  [[nodiscard]] std::vector<const RoutedJob*> by_arrival() const {
    if (empty()) return {};
    return kind_ == Kind::kAlone ? std::vector{leader_} : held_.all_in(leader_->queue, leader_->tier());
  }

 private:
  template <class Find>
  [[nodiscard]] const RoutedJob* among_own(const Find& find) const {
    if (leader_ == nullptr) return nullptr;
    const RoutedJob* const job = kind_ == Kind::kAlone ? held_.find(leader_->id()) : find();
    return job != nullptr && job->tier() <= leader_->tier() ? job : nullptr;
  }

  const JobLine& held_;
  const RoutedJob* leader_;
  Kind kind_;
};

}  // namespace fedsched
