// `fedsched submit` builds a job from a file or a command and from flags, and submits it through the API.
#include <fmt/format.h>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/kubernetes/manifest.hpp"
#include "common/model/gang.hpp"
#include "common/parse/document.hpp"
#include "common/parse/job_fields.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched {
namespace {

struct SubmitRequest {
  Client client;
  std::filesystem::path file;
  std::optional<Arguments> command;
  /// The edits to the job that flags ask for, in order.
  std::vector<std::function<void(JobSpec&)>> changes;
  std::string key;
};

std::vector<JobSpec> specs_of(const SubmitRequest& request, Notes& notes) {
  if (request.file.empty() == !request.command || (request.command && request.command->empty()))
    throw InputError("give a job file, or a command after --, as in `fedsched submit -- echo hello`");
  std::vector<JobSpec> specs;
  if (request.command) {
    specs.push_back(JobSpec::of_command(*request.command));
  } else {
    const std::vector<Document> documents =
        Document::parse_all(read_file(request.file), request.file.string());
    for (const Document& job : kubernetes::jobs_among(documents, notes))
      specs.push_back(read_job_spec(job, notes));
    if (specs.empty()) throw InputError(printable(request.file.string()) + ": it holds no job; add one");
  }
  for (JobSpec& spec : specs) {
    for (const auto& change : request.changes) change(spec);
    if (request.command) spec.job.tasks.front().name = spec.job.name;
    std::error_code gone;
    if (spec.submitted_from.empty()) spec.submitted_from = std::filesystem::current_path(gone);
    join_gangs(spec.job);
    check_job_spec(spec);
  }
  return specs;
}

/// Submits all of a file's jobs, or none.
void submit(SubmitRequest& request) {
  Notes notes;
  std::vector<std::string> bodies;
  for (const JobSpec& spec : specs_of(request, notes)) bodies.push_back(format_job_spec(spec));
  const bool is_batch = bodies.size() > 1;
  // There is always an idempotency key, so that the request can be repeated if the answer is lost.
  const std::string key = request.key.empty() ? random_word() : percent_encoded(request.key);
  const std::string answer =
      request.client.send({"POST",
                           is_batch ? "/v1/batches" : "/v1/jobs",
                           is_batch ? R"({"jobs":[)" + join(bodies, ",") + "]}" : bodies.front(),
                           {{"Idempotency-Key", key}}});
  const Document receipt = Document::parse_json(answer, "the answer");
  for (const Document& note : receipt.items_at({"notes"})) notes.push_back(printable(note.text()));
  for (const std::string& note : notes) fmt::print(stderr, "Note: {}.\n", note);
  if (request.client.wants_json()) {
    fmt::print("{}", answer);
    return;
  }
  const std::uint64_t first = std::stoull(receipt.at("id").text());
  for (std::size_t i = 0; i < bodies.size(); ++i) fmt::print("{}\n", first + i);
}

using Change = std::function<void(JobSpec&, const std::string&)>;

/// The flag for a job file's key. Its value is tried at once, so that a bad one is reported under the flag's
/// name.
Option flag_for(SubmitRequest& request, const char* key, const char* value, const char* help,
                const Change& change) {
  const auto set = [&request, change](const std::string& text) {
    JobSpec trial = JobSpec::of_command({});
    change(trial, text);
    request.changes.emplace_back([change, text](JobSpec& spec) { change(spec, text); });
  };
  return {"--" + join(split(key, "_"), "-"), value, help, set};
}

void set_variable(JobSpec& spec, const std::string& text) {
  const std::size_t mark = text.find('=');
  if (mark == std::string::npos) throw InputError(quote(text) + " is not NAME=VALUE");
  for (TaskProgram& program : spec.programs) program.env[text.substr(0, mark)] = text.substr(mark + 1);
}

std::vector<Option> field_flags(SubmitRequest& request) {
  std::vector<Option> flags;
  for (const auto fields : {spec_fields_of_job(), spec_fields_of_task()}) {
    for (const SpecField& field : fields) {
      const auto change = [&field](JobSpec& spec, const std::string& text) {
        const bool is_path = std::string_view(field.name) == "directory";
        for (std::size_t task = 0; task < spec.programs.size(); ++task)
          field.set(spec, task, is_path ? std::filesystem::absolute(text).string() : text);
      };
      if (field.help != nullptr)
        flags.push_back(flag_for(request, field.name, field.value, field.help, change));
    }
  }
  for (const TaskField& field : task_fields()) {
    const auto change = [&field](JobSpec& spec, const std::string& text) {
      for (Task& task : spec.job.tasks) field.set(task, text);
    };
    flags.push_back(flag_for(request, field.name, field.value, field.help, change));
  }
  for (const JobField& field : job_fields())
    flags.push_back(
        flag_for(request, field.name, field.value, field.help,
                 [&field](JobSpec& spec, const std::string& text) { field.set(spec.job, text); }));
  flags.push_back(
      flag_for(request, "env", "NAME=VALUE", "An environment variable; may be repeated", set_variable));
  flags.back().occurs = Occurs::kRepeated;
  return flags;
}

}  // namespace

CliCommand submit_command() {
  const auto request = std::make_shared<SubmitRequest>();
  CliCommand command =
      client_command("submit", "Submit a job file, or a command after --, and print the job's id",
                     "fedsched submit --name greeting --cpu 500m -- echo hello", request, submit);
  command.rest = [request](Arguments words) { request->command = std::move(words); };
  command.add(
      {{"file", "FILE",
        "Jobs in YAML or JSON, or Kubernetes Jobs, Pods, JobSets or PyTorchJobs. Flags override them all",
        [request](const std::string& text) { request->file = text; }}});
  command.add(field_flags(*request));
  command.add({{"--key", "KEY", "An idempotency key: submitting the same job with it again gives the same id",
                [request](const std::string& text) { request->key = text; }},
               request->client.json_option()});
  return command;
}

}  // namespace fedsched
