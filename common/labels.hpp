#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fedsched {

/// What a node says of itself, such as its GPU model.
using Labels = std::map<std::string, std::string>;

/// The node has this label with one of the values or, if `excludes`, has not.
struct LabelRule {
  std::string key;
  std::vector<std::string> values;
  bool excludes = false;

  friend bool operator==(const LabelRule&, const LabelRule&) = default;
};

/// All of them must hold.
using Selector = std::vector<LabelRule>;

bool matches(const Selector& selector, const Labels& labels);

/// From "gpu_model=V100|T4 zone!=b". Throws InputError.
Selector parse_selector(std::string_view text);
std::string format_selector(const Selector& selector);

/// A label's key or value. Throws InputError for one that no selector could name.
std::string parse_label_word(std::string_view text);

}  // namespace fedsched
