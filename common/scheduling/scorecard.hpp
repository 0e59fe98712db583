#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace fedsched {

/// The best few candidates of one choice and their scores, for people.
struct Scorecard {
  struct Score {
    /// A cluster or a node.
    std::uint32_t candidate = 0;
    double value = 0;
    /// Filled in by whoever knows it.
    std::string name = {};
  };
  enum class Wins : std::uint8_t { kHighest, kLowest };

  /// What the scores are, such as "load". Empty if the choice had none.
  std::string meaning;
  /// The best first.
  std::vector<Score> scores;

  /// `score(position)` is that of `candidates[position]`, and is called for each position in turn.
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
