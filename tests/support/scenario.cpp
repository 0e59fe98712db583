#include "tests/support/scenario.hpp"

#include <map>

#include "common/base/text.hpp"
#include "common/parse/federation_file.hpp"
#include "common/parse/quantity.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"

namespace fedsched {

Case given(const std::string& csv, const std::string& federation) {
  Case input = case_of(csv, parse_federation(federation, "f.yaml"));
  input.estimates = Estimates::kGiven;
  return input;
}

std::string starts(const Case& input, const std::string& policy) {
  const ReplayLog log = replay_log(input, parse_policy(policy), 1);
  EXPECT_EQ(broken_rule(input, log), "");
  std::map<JobId, Time> first;
  for (const Run& run : log.runs) first.try_emplace(run.job, run.start);
  std::vector<std::string> words;
  words.reserve(first.size());
  for (const auto& [job, start] : first)
    words.push_back(input.workload.jobs[job].job.name + "@" + format_seconds(start));
  return join(words, " ");
}

std::string reason(const Case& input, const std::string& policy, const std::string& job, double seconds) {
  for (const WaitSample& wait :
       replay_log(input, parse_policy(policy), 1, {from_seconds(seconds)}).extra.waits) {
    if (input.workload.jobs[wait.job].job.name == job)
      return join({wait.reason.rule, wait.reason.cluster, wait.reason.text}, "|");
  }
  return "";
}

std::string homes(const Case& input, const std::string& policy) {
  std::vector<std::string> words(input.workload.jobs.size());
  for (const Run& run : replay_log(input, parse_policy(policy), 1).runs)
    words[run.job] =
        input.workload.jobs[run.job].job.name + "@" + input.federation.clusters[run.cluster].name;
  return join(words, " ");
}

}  // namespace fedsched
