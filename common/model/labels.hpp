// Labels describe nodes, and a Selector says which nodes a task may use. Together they cover Kubernetes' node
// selectors, required node affinity, taints and tolerations.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fedsched {

/// A node's labels, such as its GPU model. Its taints are stored among them; see `add_taint`.
///
/// Where one set of labels stands for several nodes, a value may list theirs, joined by `|`.
using Labels = std::map<std::string, std::string>;

/// A LabelRule is one element of a Selector: a test on a label, a toleration, or an "or".
struct LabelRule {
  enum class Test : std::uint8_t {
    /// The node has the label with one of `values`. `excludes` negates the test.
    kAmong,
    /// The node has the label with any value. `excludes` negates the test.
    kPresent,
    /// The label is a whole number above, or below, the only entry of `values`.
    kAbove,
    kBelow,
    /// A toleration of the taints with this key, value and effect. An empty one of the three matches any.
    kTolerates,
    /// Separates alternatives: either the rules before it must hold, or the rules after it.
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

/// Whether a node with these labels meets the selector's rules, and the selector tolerates all its taints.
bool matches(const Selector& selector, const Labels& labels);

/// Makes the selector allow only the nodes that also meet `rule`.
void require_in_every_alternative(const LabelRule& rule, Selector& selector);

/// Parses text such as "gpu_model=V100|T4 zone!=b". Throws InputError.
Selector parse_selector(std::string_view text);
std::string format_selector(const Selector& selector);

/// Checks and returns a label's key or value. Throws InputError for a word that no selector could name.
std::string parse_label_word(std::string_view text);

/// Adds the taint written as "KEY[=VALUE][:EFFECT]". Throws InputError.
void add_taint(Labels& labels, std::string_view text);
inline bool is_taint(const Labels::value_type& label) { return label.first.starts_with('!'); }
/// Returns the taints in the form that `add_taint` reads.
std::vector<std::string> taints_of(const Labels& labels);
bool has_taints(const Labels& labels);

}  // namespace fedsched
