#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "traces/native.hpp"

namespace fedsched {
namespace {

struct GenerateRequest {
  GeneratorOptions generator;
  std::filesystem::path out;
};

void generate(const GenerateRequest& request) {
  const Workload workload = generate_workload(request.generator);
  write_native(workload, request.out);
  fmt::print(stderr, "Wrote {}: {}\n", request.out.string(), describe(workload));
}

}  // namespace

CliCommand trace_generate_command() {
  const auto request = std::make_shared<GenerateRequest>();
  GeneratorOptions& generator = request->generator;
  return {"generate",
          "Write a synthetic workload with the statistics of Alibaba's 2017 trace",
          "fedsched trace generate --jobs 1000 --out jobs.csv",
          {count_option("--jobs", "How many jobs (default 500)", generator.jobs, 1, kMaxGeneratedJobs),
           count_option("--max-instances", "Draw a job again if it has more instances (default 5000)",
                        generator.max_instances, 1, kMaxInstances),
           seed_option(generator.seed),
           path_option("--out", "FILE", "The workload CSV to write", request->out, Occurs::kRequired)},
          [request](const Arguments& /*arguments*/) { generate(*request); },
          {}};
}

}  // namespace fedsched
