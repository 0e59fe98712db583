// These tests open what each release has stored: its inputs, models, plugin and state folders.
#include <nlohmann/json.hpp>

#include "tests/e2e/live_federation.hpp"
#include "tests/release/fixtures.hpp"

namespace fedsched {
namespace {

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
    EXPECT_EQ(file("past.csv"), file("history.csv"));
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

TEST_P(StoredByRelease, WorkloadsAndFederationsGiveTheSameSchedule) {
  unpack("inputs");
  for (const char* files :
       {"--workload teams.csv --federation teams.yaml", "--workload written.csv --federation written.yaml"})
    EXPECT_EQ(schedule(std::string(files) + " --policy late/easy/best-fit"), file("teams.schedule")) << files;
}

TEST_P(StoredByRelease, ModelsGiveTheSameSchedule) {
  unpack("inputs");
  for (const std::string method : kFixtureMethods) {
    unpack(method);
    const std::string flags(trim(file(method + ".replay-flags")));
    EXPECT_EQ(schedule(flags + " --model " + join({method, method}, "=")), file(method + ".schedule"))
        << method;
    succeed("fedsched model " + method);
  }
}

// The build compiles the release's example against the release's header.
TEST_P(StoredByRelease, ThePluginGivesTheSameSchedule) {
  unpack("inputs");
  unpack("plugin");
  const std::string plugin =
      own_executable().replace_filename("libplugin_" + std::string(GetParam()) + ".so");
  EXPECT_EQ(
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
