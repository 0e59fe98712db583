#include "global/prediction/run_time_predictor.hpp"

#include "common/base/random.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

class Predictor : public testing::Test {
 protected:
  Job job_of(const std::string& user, double estimate, double cores = 1, const std::string& name = "run") {
    Job made = *job(++last_id, {task(amount(cores), 1, estimate)});
    made.user = user;
    made.name = name + std::to_string(last_id);
    return made;
  }
  void run(const Job& done, double seconds) {
    predictor.note_start(now, done);
    now += from_seconds(seconds);
    std::ranges::copy(predictor.note_end(done, std::array{from_seconds(seconds)}), std::back_inserter(past));
  }
  double quantile(const Job& next, double level = 0.5) {
    return to_seconds(predictor.predict(now, traits_of(next, next.tasks[0])).quantile(level));
  }
  double mean(const Job& next) {
    return to_seconds(predictor.moments(now, traits_of(next, next.tasks[0])).mean);
  }

  RunTimePredictor predictor;
  std::vector<PastRun> past;
  JobId last_id = 0;
  Time now = 0;
};

TEST_F(Predictor, KeepsEstimatesThatHaveAlwaysBeenRight) {
  EXPECT_EQ(mean(job_of("ann", 77)), 77);
  for (int i = 1; i <= 50; ++i) run(job_of("ann", i * i), i * i);
  EXPECT_EQ(mean(job_of("ann", 77)), 77);
  EXPECT_EQ(quantile(job_of("bob", 12'345), 0.9), 12'345);
}

TEST_F(Predictor, TellsJobsApartByUserShapeNameAndEstimate) {
  const auto kinds = [&] {
    return std::vector<std::pair<Job, double>>{{job_of("ann", 7200), 10},
                                               {job_of("bob", 7200), 7000},
                                               {job_of("ann", 7200, 8), 300},
                                               {job_of("ann", 7200, 1, "test"), 60},
                                               {job_of("ann", 3600), 2000}};
  };
  for (int round = 0; round < 20; ++round) {
    for (const auto& [each, seconds] : kinds()) run(each, seconds);
  }
  for (const auto& [each, seconds] : kinds()) EXPECT_NEAR(quantile(each), seconds, 0.01 * seconds);
}

TEST_F(Predictor, GivesBothOutcomesOfAJobThatOftenFailsEarly) {
  for (int i = 0; i < 60; ++i) run(job_of("ann", 7200), i % 2 == 0 ? 5 : 3000);
  const Job next = job_of("ann", 7200);
  EXPECT_NEAR(quantile(next, 0.2), 5, 0.1);
  EXPECT_NEAR(quantile(next, 0.8), 3000, 1);
  EXPECT_NEAR(
      to_seconds(predictor.predict(now, traits_of(next, next.tasks[0])).quantile_beyond(60 * kSecond, 0.2)),
      3000, 1);
  EXPECT_GT(predictor.moments(now, traits_of(next, next.tasks[0])).sigma, 2);
}

TEST_F(Predictor, LearnsFromHowLongRunningJobsHaveLasted) {
  for (int i = 0; i < 20; ++i) run(job_of("ann", 86'400), 10);
  const Job running = job_of("ann", 86'400);
  predictor.note_start(now, running);
  const double before = mean(job_of("ann", 86'400));
  now += 20'000 * kSecond;
  EXPECT_GT(mean(job_of("ann", 86'400)), before + 2000);
  predictor.note_stop(running.id);
  EXPECT_EQ(mean(job_of("ann", 86'400)), before);
}

TEST_F(Predictor, ExpectsNoMoreThanALimitThatOnlyOneRunawayHasBroken) {
  run(job_of("ann", 300), 200'000);
  for (int i = 0; i < 10; ++i) run(job_of("ann", 300), 300);
  EXPECT_EQ(mean(job_of("ann", 300)), 300);
}

TEST_F(Predictor, AddsLittleNoiseWherePeersTellNothing) {
  Random random(1);
  double own = 0;
  double estimates = 0;
  for (int i = 0; i < 2000; ++i) {
    const double seconds = std::exp(4 + (1.5 * random.normal()));
    const double estimate = seconds * std::exp(0.5 * random.normal());
    const Job next = job_of("", estimate, 1 + static_cast<double>(random.below(20)));
    own += std::pow(std::log(mean(next) / seconds), 2);
    estimates += std::pow(std::log(estimate / seconds), 2);
    run(next, seconds);
  }
  EXPECT_LT(own, 1.1 * estimates);
}

TEST_F(Predictor, IsRestoredFromItsPastRuns) {
  for (int i = 0; i < 30; ++i) run(job_of(i % 2 == 0 ? "ann" : "bob", 3600), i % 2 == 0 ? 20 : 900);
  const double before = mean(job_of("ann", 3600));
  predictor = {};
  for (const PastRun& each : past) predictor.restore(each);
  EXPECT_DOUBLE_EQ(mean(job_of("ann", 3600)), before);
  EXPECT_EQ(predictor.mean_of_last_two(past.back().traits), 900 * kSecond);
}

}  // namespace
}  // namespace fedsched
