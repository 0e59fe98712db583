#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// A TimeGrid averages rows of values over time, in fixed memory. How long a replay lasts is unknown until it
/// ends, so neighbouring columns merge whenever time outgrows the grid.
class TimeGrid {
 public:
  static constexpr std::size_t kColumns = 256;

  TimeGrid(std::size_t rows, Time origin) : origin_(origin), cells_(rows * kColumns) {}

  /// Adds `value` to a row from `start` until `end`.
  void add(std::size_t row, Time start, Time end, double value) {
    start -= origin_;
    end -= origin_;
    if (end <= start) return;
    while (column_of(end - 1) >= kColumns) widen();
    length_ = std::max(length_, end);
    while (start < end) {
      const Time stop = std::min(end, ((start >> shift_) + 1) << shift_);
      cells_[(row * kColumns) + column_of(start)] += value * static_cast<double>(stop - start);
      start = stop;
    }
  }

  [[nodiscard]] Time column_width() const { return Time{1} << shift_; }

  /// The row's mean in each column, up to the last moment that any row has.
  [[nodiscard]] std::vector<double> means(std::size_t row) const {
    std::vector<double> result;
    for (Time start = 0; start < length_; start += column_width()) {
      result.push_back(cells_[(row * kColumns) + column_of(start)] /
                       static_cast<double>(std::min(column_width(), length_ - start)));
    }
    return result;
  }

 private:
  [[nodiscard]] std::size_t column_of(Time time) const { return static_cast<std::size_t>(time >> shift_); }

  void widen() {
    for (std::size_t row = 0; row < cells_.size(); row += kColumns) {
      for (std::size_t column = 0; column < kColumns; ++column) {
        const std::size_t from = row + (2 * column);
        cells_[row + column] = column < kColumns / 2 ? cells_[from] + cells_[from + 1] : 0;
      }
    }
    ++shift_;
  }

  Time origin_;
  Time length_ = 0;
  int shift_ = 0;
  std::vector<double> cells_;
};

}  // namespace fedsched
