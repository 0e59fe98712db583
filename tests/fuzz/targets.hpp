// What the fuzzers try. A target may refuse its input in the documented way; anything else that it throws is
// a bug.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fedsched {

struct FuzzTarget {
  const char* name;
  /// Returns whether the input was accepted.
  bool (*run)(std::string_view input);
  /// Good inputs to start from.
  std::vector<std::string> (*seeds)();
};

/// "message" and "job".
const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace fedsched
