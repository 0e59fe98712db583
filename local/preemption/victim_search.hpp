#pragma once

#include "local/nodes/unit_slots.hpp"
#include "local/preemption/victims.hpp"

namespace fedsched {

/// A PreemptionPlan says what to stop, and where the contender then goes.
struct PreemptionPlan {
  std::vector<Victim> victims;
  TaskSlots slots;
  PreemptionOffer offer;
};

/// A VictimSearch finds the victims that make room for a contender and lose the least work.
///
/// It adds victims node by node, each time the set that loses least for each instance that it makes room
/// for, and then spares every victim that turns out not to be needed. For one instance that is the best
/// choice, unless a node has very many unlike victims. For a gang it is a heuristic.
class VictimSearch {
 public:
  /// `nodes` are as they will be once the preemptions that are under way are over, and the contender may use
  /// those in `usable`. All arguments must outlive the search.
  VictimSearch(NodePool nodes, std::vector<NodeId> usable, const Launches& launches, Victims victims,
               const Contender& contender, const Unit& unit);

  /// Returns nothing if no victims would let the contender start.
  std::optional<PreemptionPlan> run();

 private:
  /// Some victims on one node, and for how many more instances they make room.
  struct Option {
    std::vector<std::size_t> victims;
    double loss = 0;
    std::int64_t gain = 0;

    [[nodiscard]] double price() const {
      return gain > 0 ? loss / static_cast<double>(gain) : std::numeric_limits<double>::infinity();
    }
  };

  void set_chosen(std::size_t victim, bool chosen);
  void recount(NodeId node);
  [[nodiscard]] bool fits(std::int64_t instances) const;
  [[nodiscard]] bool frees_quota() const { return contender_.beyond_quota.fits_in(victims_.freed_quota()); }
  [[nodiscard]] bool could_ever_fit();

  void choose_by_node();
  /// Chooses the option's victims, or none if one of them is no longer fair game.
  bool take(const Option& option);
  Option best_on(NodeId node);
  /// Tries to complete `trial` with the node's victims from position `from` on.
  void extend(NodeId node, std::size_t from, Option& trial, Option& best);
  void spare_needless(std::int64_t instances);

  NodePool nodes_;
  std::vector<NodeId> usable_;
  const Launches& launches_;
  Victims victims_;
  const Contender& contender_;
  const Unit& unit_;
  /// The most instances to make room for.
  std::int64_t wanted_;

  // By node; a node that is not usable has no victims, and a count of -1.
  std::vector<std::vector<std::size_t>> victims_on_;
  /// How many instances of the unit's first task fit with the chosen victims gone.
  std::vector<std::int32_t> counts_;
  std::int64_t fitting_ = 0;

  // During `best_on`:
  std::int64_t fitting_before_ = 0;
  std::size_t descents_left_ = 0;
};

}  // namespace fedsched
