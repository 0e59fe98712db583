// `fedsched trace generate` writes a synthetic workload.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/offline/commands.hpp"
#include "cli/options.hpp"
#include "common/base/files.hpp"
#include "common/parse/federation_file.hpp"
#include "traces/formats/native.hpp"

namespace fedsched {
namespace {

struct GenerateRequest {
  GeneratorOptions generator;
  /// The name of a flag about the size, if any was given.
  std::string size_flag;
  std::optional<Family> family;
  std::filesystem::path out;
  std::filesystem::path federation_out;
};

void generate(const GenerateRequest& request) {
  if (request.family && !request.size_flag.empty())
    throw InputError(request.size_flag + " does not go with --family, whose seed sets the size");
  if (!request.family && !request.federation_out.empty()) throw InputError("--federation-out needs --family");
  if (request.out == request.federation_out)
    throw InputError("--out and --federation-out are one file; name two");
  const SyntheticCase made = request.family ? generate_case(*request.family, request.generator.seed)
                                            : SyntheticCase{generate_workload(request.generator), {}};
  std::optional<PendingFile> federation;
  if (!request.federation_out.empty())
    federation.emplace(request.federation_out).write(format_federation(made.federation));
  write_native(made.workload, request.out);
  fmt::print(stderr, "Wrote {}: {}\n", request.out.string(), describe(made.workload));
  if (!federation) return;
  federation->commit();
  fmt::print(stderr, "Wrote {}: {}\n", request.federation_out.string(), describe(made.federation));
}

}  // namespace

CliCommand trace_generate_command() {
  const auto request = std::make_shared<GenerateRequest>();
  GeneratorOptions& generator = request->generator;
  CliCommand command{
      "generate",
      "Write a synthetic workload with the statistics of Alibaba's traces",
      "fedsched trace generate --jobs 1000 --out jobs.csv",
      {count_option("--jobs", "How many jobs (default 500)", generator.jobs, 1, kMaxGeneratedJobs),
       count_option("--max-instances", "Draw a job again if it has more instances (default 5000)",
                    generator.max_instances, 1, kMaxInstances)},
      [request](const Arguments& /*arguments*/) { generate(*request); },
      {}};
  note_given(command.options, request->size_flag);
  command.add({{"--family", "NAME",
                fmt::format("A whole case: {}, {}", fmt::join(kFamilyNames, ", "),
                            fmt::join(kOtherFamilyNames, ", ")),
                [request](const std::string& text) { request->family = parse_family(text); }},
               seed_option(generator.seed),
               path_option("--out", "FILE", "The workload CSV to write", request->out, Occurs::kRequired),
               path_option("--federation-out", "FILE", "With --family: the case's federation",
                           request->federation_out)});
  return command;
}

}  // namespace fedsched
