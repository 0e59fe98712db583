#pragma once

#include <optional>
#include <vector>

#include "common/model/federation.hpp"

namespace fedsched {

/// Sizes are the counts that a plan may change, in the order of a SizeSpace's `parts`.
using Sizes = std::vector<std::int32_t>;

/// A SizeSpace holds the federations that differ from a given one only in their groups' counts.
///
/// Without prices, every node counts as costing 1 an hour. With prices, a group that has none is taken to be
/// paid for already, and keeps its count.
class SizeSpace {
 public:
  /// The fixed nodes of a group, or its elastic ones.
  struct Part {
    std::size_t cluster = 0;
    std::size_t group = 0;
    bool is_elastic = false;
    double price = 0;
  };

  explicit SizeSpace(Federation given);

  [[nodiscard]] const Federation& given() const { return given_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const Sizes& given_sizes() const { return given_sizes_; }
  [[nodiscard]] bool has_elastic_parts() const;
  /// What the fixed nodes cost an hour.
  [[nodiscard]] double fixed_rate(const Sizes& sizes) const;
  /// Groups and clusters without nodes are left out. Returns nothing if a federation file could not say it,
  /// as when it is too large, or too small for its guarantees.
  [[nodiscard]] std::optional<Federation> federation_of(const Sizes& sizes) const;

 private:
  Federation given_;
  std::vector<Part> parts_;
  Sizes given_sizes_;
};

/// Multiplies each count, and rounds up.
Sizes scaled(Sizes sizes, double factor);

}  // namespace fedsched
