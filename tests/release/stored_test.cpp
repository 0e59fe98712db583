// These tests open what each release has stored: its inputs, models, plugin and state folders.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "tests/e2e/live_federation.hpp"
#include "tests/release/fixtures.hpp"

namespace fedsched {
namespace {

/// A later release may schedule better. It must still run the same instances, and make the starts that the
/// old one made at second 0, when only the inputs and the policy decide.
void expect_same_work_and_beginning(const std::string& schedule, const std::string& released) {
  const auto instances = [](const std::string& text) {
    std::multiset<std::string> names;
    for (const std::string_view row : split(trim(text), "\n")) {
      const auto cells = split(row, ",");
      names.insert(fmt::format("{},{},{}", cells.at(0), cells.at(1), cells.at(2)));
    }
    return names;
  };
  EXPECT_EQ(instances(schedule), instances(released));
  for (const std::string_view row : split(trim(released), "\n")) {
    if (split(row, ",").at(5) == "0") {
      EXPECT_THAT(schedule, HasSubstr("\n" + std::string(row) + "\n"));
    }
  }
}

class StoredByRelease : public LiveFederation, public testing::WithParamInterface<const char*> {
 protected:
  void unpack(const std::string& name) { unpack_fixture(scratch, GetParam(), name); }

  std::string schedule(const std::string& flags) {
    succeed("fedsched replay --out o " + flags);
    return file("o/schedule.csv");
  }

  /// Starts today's agents on a state folder, and checks what no restart may change.
  void take_over(const std::string& name, const std::string& flags) {
    unpack(name);
    const std::string token = file("s/token");
    succeed("fedsched trace convert s --out past.csv");
    succeed("fedsched trace convert history.csv --out released.csv");
    // Today's history has more columns, and the jobs that did not succeed.
    for (const std::string& row : split(trim(file("released.csv")), "\n"))
      EXPECT_THAT("\n" + file("past.csv"), HasSubstr("\n" + row + ","));
    up(flags, file("s/federation.yaml"));
    EXPECT_EQ(file("s/token"), token);
    EXPECT_EQ(ask("key"), file("global.pub"));
    EXPECT_THAT(ask("cluster list"), testing::ContainsRegex("east +active.*west +drained"));
    EXPECT_EQ(submit("job.yaml --key nightly"), "1");

    const nlohmann::json before = nlohmann::json::parse(file("status.json"));
    for (const nlohmann::json& was : before.at("jobs")) {
      const nlohmann::json is =
          nlohmann::json::parse(ask("status --json " + was.at("id").dump())).at("jobs").at(0);
      for (const char* key : {"name", "queue", "priority", "submitted"}) EXPECT_EQ(is.at(key), was.at(key));
      if (was.at("ended").is_null()) continue;
      for (const auto& entry : was.items()) EXPECT_EQ(is.at(entry.key()), entry.value()) << entry.key();
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Commit, StoredByRelease, testing::ValuesIn(kReleases), release_name);

TEST_P(StoredByRelease, WorkloadsAndFederationsMeanTheSame) {
  unpack("inputs");
  const std::string own =
      schedule("--workload teams.csv --federation teams.yaml --policy late/easy/best-fit");
  EXPECT_EQ(schedule("--workload written.csv --federation written.yaml --policy late/easy/best-fit"), own);
  expect_same_work_and_beginning(own, file("teams.schedule"));
}

TEST_P(StoredByRelease, ModelsChooseAsTheyDid) {
  unpack("inputs");
  for (const std::string method : kFixtureMethods) {
    SCOPED_TRACE(method);
    unpack(method);
    const std::string flags(trim(file(method + ".replay-flags")));
    expect_same_work_and_beginning(schedule(flags + " --model " + join({method, method}, "=")),
                                   file(method + ".schedule"));
    // The others run under routes that hold jobs back, where the rules decide more.
    if (method == "rlsk" || method == "drs" || method == "ppo") {
      EXPECT_EQ(file("o/schedule.csv"), file(method + ".schedule"));
    }
    succeed("fedsched model " + method);
  }
}

// The build compiles the release's example against the release's header.
TEST_P(StoredByRelease, ThePluginChoosesAsItDid) {
  unpack("inputs");
  unpack("plugin");
  const std::string plugin =
      own_executable().replace_filename("libplugin_" + std::string(GetParam()) + ".so");
  expect_same_work_and_beginning(
      schedule("--workload jobs.csv --federation jobs.yaml --at-once --policy soonest/small-or-old/snug "
               "--plugin " +
               shell_word(plugin)),
      file("plugin.schedule"));
}

// The host lost power while jobs 3 and 4 ran, job 5 was between its tasks, and job 7 was queued.
TEST_P(StoredByRelease, AStateFolderRunsOnAsAfterARestartOfItsHost) {
  take_over("process", "");
  EXPECT_THAT(client("wait 3").out, HasSubstr("was lost with its supervisor"));
  EXPECT_EQ(ask("logs --raw 3"), "try 1\n");
  ask("wait 4 5 7");
  EXPECT_EQ(ask("logs --raw 4"), "try 1\ntry 2\n") << "it has a retry";
  EXPECT_EQ(ask("logs --raw 5"), "first\nsecond\n");
  EXPECT_EQ(ask("logs --raw 7"), "urgent\n");
  EXPECT_EQ(ask("logs --raw 1"), "extracted\nextracted\nloaded rows\n");
  EXPECT_EQ(ask("logs --raw 2"), "broken\n");
  EXPECT_THAT(ask("explain 1"), HasSubstr("node-0"));
  EXPECT_EQ(submit("-- true"), "8");
}

// Job 2 was running, job 3 waited for its queue's quota, and job 4 for room.
TEST_P(StoredByRelease, AnEmulatedStateFolderRunsToTheEnd) {
  take_over("emulated", "--executor emulated");
  ask("wait 2 3 4");
  for (const char* id : {"2", "3", "4"}) EXPECT_EQ(field(id, "starts"), "1") << id;
  EXPECT_EQ(submit("-- true"), "5");
}

}  // namespace
}  // namespace fedsched
