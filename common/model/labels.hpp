#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fedsched {

/// What a node says of itself, such as its GPU model. Its taints are among them; see `add_taint`.
///
/// Where one set of labels stands for several nodes, a value may list theirs, joined by `|`.
using Labels = std::map<std::string, std::string>;

struct LabelRule {
  enum class Test : std::uint8_t {
    /// The node has this label with one of the values or, if `excludes`, has not.
    kAmong,
    /// The same with any value.
    kPresent,
    /// The label is a whole number beyond the only value.
    kAbove,
    kBelow,
    /// No test: the taints with this key, value and effect do not keep the task off. Each that is empty
    /// stands for any.
    kTolerates,
    /// No test: the rules before it must hold, or those after it.
    kOr,
    kLast = kOr
  };

  std::string key;
  std::vector<std::string> values;
  bool excludes = false;
  Test test = Test::kAmong;
  std::string effect = {};

  [[nodiscard]] bool picks_nodes() const { return test != Test::kTolerates && test != Test::kOr; }
  friend bool operator==(const LabelRule&, const LabelRule&) = default;
};

using Selector = std::vector<LabelRule>;

/// Whether the rules hold and each taint is tolerated.
bool matches(const Selector& selector, const Labels& labels);

/// From "gpu_model=V100|T4 zone!=b". Throws InputError.
Selector parse_selector(std::string_view text);
std::string format_selector(const Selector& selector);

/// A label's key or value. Throws InputError for one that no selector could name.
std::string parse_label_word(std::string_view text);

/// From "KEY[=VALUE][:EFFECT]". Throws InputError.
void add_taint(Labels& labels, std::string_view text);
inline bool is_taint(const Labels::value_type& label) { return label.first.starts_with('!'); }
/// What `add_taint` reads.
std::vector<std::string> taints_of(const Labels& labels);
bool has_taints(const Labels& labels);

}  // namespace fedsched
