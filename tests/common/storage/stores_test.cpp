// These tests check that the real stores bear later migrations, and refuse files that are not theirs.
#include <fmt/format.h>

#include <set>

#include "common/base/files.hpp"
#include "experiments/history/past_jobs.hpp"
#include "global/daemon/job_store.hpp"
#include "local/daemon/cluster_store.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

using testing::FieldsAre;
using testing::Optional;
using testing::Pair;

/// Rebuilds every table with a new first column, which moves all the others. The tables must be empty.
void prepend_a_column(Database& database) {
  // Database knows statements by their address, so these texts must outlast it.
  static std::set<std::string> statements;
  std::vector<std::string> changes;
  database.query("SELECT name, sql FROM sqlite_master WHERE type = 'table'", {}, [&](const SqlRow& row) {
    std::string create = row.bytes("sql");
    changes.push_back("DROP TABLE " + row.bytes("name"));
    changes.push_back(create.insert(create.find('(') + 1, "extra TEXT NOT NULL DEFAULT 'extra', "));
  });
  for (const std::string& change : changes) database.change(statements.insert(change).first->c_str());
}

/// Opens a store as a release with one more migration would.
std::unique_ptr<Database> open_as_next_release(const std::string& path, const Schema& schema) {
  std::vector<Migration> migrations(schema.migrations.begin(), schema.migrations.end());
  migrations.push_back({"", prepend_a_column});
  return std::make_unique<Database>(path, Schema{schema.name, schema.application, migrations});
}

JobSpecPtr spec_named(const std::string& name) {
  JobSpec spec;
  spec.job = *job(1, {task(amount(1))});
  spec.job.name = name;
  spec.programs.resize(1);
  return std::make_shared<JobSpec>(spec);
}

TEST(Stores, JobsReadBackWithAnExtraColumn) {
  const auto database = open_as_next_release(":memory:", kJobSchema);
  JobStore store(*database);
  const JobRecord record{1, "name", "queue", 2, JobState::kFailed, "east", 4,    5,  6,
                         7, 8,      true,    9, "message",         "user", true, 12, 10,
                         2};
  store.add(record, spec_named("spec"));
  EXPECT_EQ(store.find(1), (JobRecord{1, "name", "queue", 2, JobState::kQueued, "", 0, 0, 6, 0, 0, false, -1,
                                      "", "user", false, 12}));
  store.update(record);
  const auto is_record = testing::Eq(record);
  EXPECT_THAT(store.list({}, 2, 9), ElementsAre(is_record));
  EXPECT_THAT(store.list({JobState::kFailed}, 2, 9), ElementsAre(is_record));
  std::vector<JobRecord> visited;
  store.for_each(JobState::kFailed, [&](const JobRecord& each) { visited.push_back(each); });
  EXPECT_THAT(visited, ElementsAre(is_record));
  EXPECT_EQ(store.last_id(), 1U);
  EXPECT_EQ(store.spec(1)->job.name, "spec");
  JobDetails details;
  details.ending.emplace().message = "ended";
  store.set_details(1, details);
  EXPECT_EQ(store.details(1).ending.value_or(AttemptEnd()).message, "ended");
}

TEST(Stores, TheJobStoresOtherTablesReadBackWithAnExtraColumn) {
  const auto database = open_as_next_release(":memory:", kJobSchema);
  JobStore store(*database);
  store.add_receipt("key", {1, 2, 3});
  EXPECT_THAT(store.find_receipt("key"), Optional(FieldsAre(1U, 2U, 3U)));
  store.set_counts("queue", {1, 2, 3, 4, 5});
  EXPECT_THAT(store.counts(), ElementsAre(Pair("queue", ElementsAre(1, 2, 3, 4, 5))));
  store.set_cluster(0, {{"east", {}, {}, 1}, "process", "origin", 2, 3, ClusterMode::kDraining, 4});
  EXPECT_THAT(store.clusters(), ElementsAre(FieldsAre(testing::Field(&Hello::name, "east"), "process",
                                                      "origin", 2U, 3, ClusterMode::kDraining, 4)));
  const PastRun run{{1, ~std::uint64_t{0}, 3, 4, 5}, 6};
  store.run_times().add(run);
  std::vector<PastRun> runs;
  store.run_times().for_each([&](const PastRun& each) { runs.push_back(each); });
  EXPECT_EQ(runs, std::vector{run});
  database->put("key", "value");
  EXPECT_EQ(database->get("key"), "value");
}

TEST(Stores, TheFirstReleasesDurationsBecomePastRuns) {
  const Scratch scratch;
  {
    Database first(scratch.path("db"),
                   {kJobSchema.name, kJobSchema.application, kJobSchema.migrations.first(1)});
    first.change("INSERT INTO durations VALUES ('load', 'etl', 20, 10), ('load', '', 20, 10)");
    first.commit();
  }
  Database database(scratch.path("db"), kJobSchema);
  std::vector<PastRun> runs;
  RunTimeStore(database).for_each([&](const PastRun& run) { runs.push_back(run); });
  const TaskTraits traits = traits_of_names("etl", "load");
  EXPECT_EQ(runs, (std::vector<PastRun>{{traits, 10}, {traits, 20}}));
}

TEST(Stores, AttemptsReadBackWithAnExtraColumn) {
  const auto database = open_as_next_release(":memory:", kClusterSchema);
  ClusterStore store(*database);
  const Attempt attempt{1, 2};
  store.add({attempt, spec_named("spec")}, 3);
  store.save({{attempt, 0, 0, 1}, 0, "node", 0, 4, {}, std::nullopt});
  store.set_verdict({attempt, JobState::kCancelled, "verdict", -1, 5, {}, {}});
  EXPECT_THAT(store.load(),
              ElementsAre(FieldsAre(testing::Field(&Deliver::attempt, attempt), 3,
                                    Optional(testing::Field(&AttemptEnd::message, "verdict")),
                                    ElementsAre(testing::Field(&RunRecord::node_name, "node")))));
}

TEST(Stores, OfANewerReleaseAreRefusedAndLeftAlone) {
  for (const Schema& schema : {kJobSchema, kClusterSchema}) {
    const Scratch scratch;
    const std::string path = scratch.path("db");
    open_as_next_release(path, schema);
    const std::string before = read_file(path);
    EXPECT_THAT(input_error([&] { Database(path, schema).commit(); }),
                HasSubstr(fmt::format("this {} has version {}", schema.name, schema.version() + 1)));
    EXPECT_TRUE(read_file(path) == before);
    EXPECT_THAT(scratch.list(), ElementsAre("db"));
  }
}

TEST(Stores, OfANewerReleaseGiveNoHistory) {
  const Scratch scratch;
  open_as_next_release(scratch.path("global.db"), kJobSchema);
  EXPECT_THAT(input_error([&] { read_past_jobs(scratch.path(".")); }), HasSubstr("upgrade fedsched"));
}

TEST(Stores, OfAnotherKindAreRefused) {
  const Scratch scratch;
  Database(scratch.path("db"), kJobSchema).commit();
  EXPECT_THAT(input_error([&] { Database(scratch.path("db"), kClusterSchema).commit(); }),
              HasSubstr("this is no cluster store"));
  EXPECT_THAT(
      input_error([&] { Database(scratch.write("text", std::string(999, 'x')), kJobSchema).commit(); }),
      HasSubstr("no intact job store"));
}

}  // namespace
}  // namespace fedsched
