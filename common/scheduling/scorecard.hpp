#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace fedsched {

/// A Scorecard records the three best candidates of one routing or placement decision, with their scores, so
/// that `fedsched explain` can show why the winner won.
struct Scorecard {
  struct Score {
    /// A ClusterId or a NodeId.
    std::uint32_t candidate = 0;
    double value = 0;
    /// The candidate's name. Policies do not know it, so it is filled in later.
    std::string name = {};
  };
  enum class Wins : std::uint8_t { kHighest, kLowest };

  /// What the scores measure, such as "load". Empty if the decision used no scores.
  std::string meaning;
  /// Sorted with the best first.
  std::vector<Score> scores;

  /// Makes a scorecard. `score(position)` returns the score of `candidates[position]`, and is called for each
  /// position in turn. Scores that are not finite are left out.
  template <class Candidates, class ScoreOf>
  static Scorecard of(const std::string& meaning, Wins wins, const Candidates& candidates, ScoreOf score) {
    constexpr std::size_t kKept = 3;
    Scorecard scorecard{meaning + (wins == Wins::kHighest ? ", highest wins" : ", lowest wins"), {}};
    for (std::size_t position = 0; position < candidates.size(); ++position) {
      const double value = score(position);
      const auto worse = [&](const Score& other) {
        return wins == Wins::kHighest ? other.value < value : other.value > value;
      };
      if (std::isfinite(value))
        scorecard.scores.insert(std::ranges::find_if(scorecard.scores, worse), {candidates[position], value});
      if (scorecard.scores.size() > kKept) scorecard.scores.pop_back();
    }
    return scorecard;
  }
};

}  // namespace fedsched
