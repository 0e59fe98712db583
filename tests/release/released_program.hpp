// The tests of `./dev test-release` run the release's own program beside today's.
#pragma once

#include "tests/e2e/program.hpp"

namespace fedsched {

inline constexpr const char* kTodaysProgram = "fedsched";

/// The release's `fedsched`, as a word for the shell. Throws unless FEDSCHED_RELEASE names its folder.
inline std::string released_program() {
  const std::string folder = environment_variable("FEDSCHED_RELEASE");
  if (folder.empty() || !std::filesystem::exists(folder + "/fedsched"))
    throw std::runtime_error(
        "FEDSCHED_RELEASE names no folder with the release's fedsched; run ./dev test-release");
  return shell_word(std::filesystem::absolute(folder + "/fedsched").string());
}

}  // namespace fedsched
