// Each folder of tests/release/fixtures holds files that one release's own programs wrote, as
// make_fixtures.sh had them do. Every later release must open them.
#pragma once

#include <array>

#include "tests/e2e/program.hpp"

namespace fedsched {

/// The folders, each named for its release's commit.
inline constexpr std::array kReleases = {"2219f76"};
/// Each release has a model and a checkpoint of these methods.
inline constexpr std::array kFixtureMethods = {"learned", "hierrl", "rlsk", "drs", "ppo", "q-learning"};

/// Unpacks one of a release's archives. The files get the present time, or the agents would delete old logs.
inline void unpack_fixture(const Scratch& scratch, const std::string& release, const std::string& name) {
  const std::string archive =
      std::filesystem::absolute("tests/release/fixtures") / release / (name + ".tar.gz");
  const Outcome outcome = Launched(scratch, "tar --touch --no-same-owner -xzf " + shell_word(archive)).wait();
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
}

inline std::string release_name(const testing::TestParamInfo<const char*>& info) { return info.param; }

}  // namespace fedsched
