#pragma once

#include <span>
#include <string_view>

#include "experiments/metrics/metrics_recorder.hpp"

namespace fedsched {

/// A FigureSpec defines a *figure*: one number taken from a trial's Metrics, which a suite can name in its
/// `figures` and `claims`. figures.cpp lists them all.
struct FigureSpec {
  enum class Needs : std::uint8_t { kNothing, kBalance, kNodeBalance, kPacking };

  const char* name;
  const char* label;
  double (*of)(const Metrics&);
  /// How many digits after the point to show.
  int decimals = 0;
  bool higher_is_better = false;
  /// Times are averaged geometrically, so that a long case does not outweigh a short one.
  bool is_time = false;
  Needs needs = Needs::kNothing;
};

std::span<const FigureSpec> all_figures();
/// Throws InputError, listing the names.
const FigureSpec& find_figure(std::string_view name);

}  // namespace fedsched
