// These tests cover job files and their error messages, text escaping, and the fuzz targets' seeds.
#include "common/parse/job_spec.hpp"

#include "common/base/random.hpp"
#include "common/parse/document.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

JobSpec read(const std::string& text) { return read_job_spec(Document::parse(text, "job.yaml")); }

TEST(JobFile, HasTheWorkloadsFields) {
  const JobSpec spec = read(R"(name: nightly
priority: 3
allowed_clusters: [west, east]
tasks:
  - {name: extract, command: [sh, -c, "./extract"], cpu: 2, memory: 4Gi, instances: 8, estimate: 10m}
  - {name: load, command: ./load --all, after: [extract], retries: 2, time_limit: 1h, env: {MODE: ""}}
)");
  EXPECT_EQ(spec.job.priority, 3);
  EXPECT_FALSE(spec.job.movable);
  EXPECT_THAT(spec.job.allowed_clusters, ElementsAre("east", "west"));
  EXPECT_EQ(spec.job.tasks[0].demand, amount(2, 4));
  EXPECT_EQ(spec.job.tasks[0].estimate, 600 * kSecond);
  EXPECT_EQ(spec.job.tasks[1].demand, amount(1));
  EXPECT_THAT(spec.job.tasks[1].after, ElementsAre(0));
  EXPECT_TRUE(
      (spec.programs[1] == TaskProgram{{"sh", "-c", "./load --all"}, {{"MODE", ""}}, 3600 * kSecond, 2}));
}

TEST(JobFile, NamesWhatItLacksAfterTheProgram) {
  const JobSpec spec = read("tasks: [{command: [/bin/true]}, {command: [x]}]");
  EXPECT_EQ(spec.job.name, "true");
  EXPECT_EQ(spec.job.tasks[1].name, "true-2");
}

TEST(JobFile, EachMistakeIsNamedWithItsLine) {
  std::string huge = "tasks:\n- {command: &big [" + std::string(200'000, 'x') + "]}";
  for (int i = 0; i < 9; ++i) huge += "\n- {command: *big}";
  const std::vector<std::pair<std::string, const char*>> rows = {
      {"tasks:\n- {command: x, memroy: 1Gi}", "job.yaml:2: unknown key 'memroy'; did you mean 'memory'"},
      {"tasks:\n- {cpu: 1}", "job.yaml:2: a task needs a `command`"},
      {"tasks:\n- {command: x, memory: 4}", "job.yaml:2: memory: "},
      {"on_lost: retry\ntasks: [{command: x}]", "job.yaml:1: on_lost: unknown value 'retry'"},
      {"tasks:\n- {name: a, command: x, after: b}", "job.yaml:2: after: unknown task 'b'"},
      {"tasks:\n- {name: a, command: x, after: a}", "comes after itself"},
      {"tasks:\n- {name: a, command: x}\n- {name: a, command: x}", "job.yaml:3: two tasks are named 'a'"},
      {"tasks: [{command: x, instances: 600000}, {command: x, instances: 600000}]",
       "at most 1,000,000 instances"},
      {R"(tasks: [{command: ["a\0b"]}])", "NUL"},
      {"tasks: [{command: x, env: {A=B: c}}]", "cannot name an environment variable"},
      {"name: " + std::string(201, 'n') + "\ntasks: [{command: x}]", "1 to 200 bytes"},
      {huge, "larger than 1 MiB"},
      {",", "job.yaml:1: not valid YAML"}};
  for (const auto& row : rows) EXPECT_THAT(input_error([&] { read(row.first); }), HasSubstr(row.second));
}

TEST(FuzzTargets, AcceptTheirSeedsAndSurviveDamageToThem) {
  Random random(1);
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::string& seed : target.seeds()) {
      EXPECT_TRUE(target.run(seed)) << target.name;
      for (int round = 0; round < 200; ++round) {
        std::string damaged = seed;
        damaged[random.below(seed.size())] = static_cast<char>(random.below(256));
        EXPECT_NO_THROW(target.run(damaged)) << target.name << ": " << printable(damaged);
      }
    }
  }
}

TEST(Text, IsMadeSafeForTerminalsAndPaths) {
  EXPECT_EQ(printable("a\x1b[2J\xc2\x9b\xc3\xa9"), "a\\x1b[2J\\x9b\xc3\xa9");
  EXPECT_EQ(percent_encoded("../a b.c"), "%2E.%2Fa%20b.c");
  EXPECT_EQ(percent_decoded(percent_encoded("../a b%.c/")), "../a b%.c/");
}

}  // namespace
}  // namespace fedsched
