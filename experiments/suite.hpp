#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "experiments/case.hpp"

namespace fedsched {

inline constexpr std::int64_t kMaxSeeds = 1000;

/// Which policies to compare, on what.
struct Suite {
  std::string name;
  std::vector<CaseSpec> cases;
  std::vector<std::string> policies;
  /// If empty: `least-load` when it takes part, else the first policy.
  std::string baseline;
  std::int64_t seeds = 5;
  std::map<std::string, std::filesystem::path> models;
  /// The file's own text, if it came from one.
  std::string text;
};

/// Reads YAML or JSON. Paths are relative to the file, and `${NAME}` in them is an environment variable.
/// Throws InputError.
Suite load_suite(const std::filesystem::path& path);

}  // namespace fedsched
