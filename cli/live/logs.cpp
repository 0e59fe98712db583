// `fedsched logs` prints or follows a job's output, which the API fetches from the job's cluster.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <cstdio>
#include <utility>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "cli/options.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched {
namespace {

struct LogsRequest {
  Client client;
  JobId id = 0;
  bool follow = false;
  bool raw = false;
  std::string task;
  std::int64_t instance = -1;
};

/// Keeps lines and tabs, and shows every other control character.
std::string for_terminal(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t end = std::min(bytes.find_first_of("\n\t\r"), bytes.size());
    text += printable(bytes.substr(0, end));
    if (end < bytes.size() && !bytes.substr(end).starts_with("\r\n"))
      text += bytes[end] == '\r' ? '\n' : bytes[end];
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
  return text;
}

/// Prints what is new in a job's logs.
class LogPrinter {
 public:
  explicit LogPrinter(LogsRequest& request) : request_(request) {}

  /// Prints the output that is new. Returns the job as it was before the logs were read, so that a job which
  /// is seen to have ended has no output left.
  Json catch_up() {
    Json job;
    for (std::size_t skip = 0;;) {
      const Json page = Json::parse(get(fmt::format("/logs?skip={}", skip)));
      if (skip == 0) job = page.at("job");
      if (std::exchange(started_, job.at("started")) != job.at("started") && job.at("starts") > 1)
        offsets_.clear();  // it runs again from its start
      if (page.at("streams").empty()) return job;
      for (const Json& stream : page.at("streams")) print(stream, page.at("instances") > 1);
      skip += page.at("streams").size();
    }
  }

  [[nodiscard]] bool found_any() const { return !offsets_.empty(); }

 private:
  std::string get(const std::string& rest) {
    const std::string path = job_path(request_.id, rest);
    return request_.follow ? request_.client.get_when_available(path) : request_.client.get(path);
  }

  void print(const Json& stream, bool several) {
    if ((!request_.task.empty() && stream.at("task") != request_.task) ||
        (request_.instance >= 0 && stream.at("instance") != request_.instance))
      return;
    const std::string name = stream.at("stream").get<std::string>();
    for (std::int64_t& offset = offsets_[name]; offset < stream.at("bytes").get<std::int64_t>();) {
      const std::string bytes = get(fmt::format("/logs/{}?offset={}", percent_encoded(name), offset));
      if (bytes.empty()) return;
      offset += std::ssize(bytes);
      if (std::exchange(last_stream_, name) != name && (several || stream.at("try") > 1) && !request_.raw) {
        write(fmt::format("{}==> task {}, instance {}, try {} <==\n", at_line_start_ ? "" : "\n",
                          text_of(stream.at("task")), text_of(stream.at("instance")),
                          text_of(stream.at("try"))));
      }
      write(request_.raw ? bytes : for_terminal(bytes));
    }
  }

  void write(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
      std::signal(SIGPIPE, SIG_DFL);
      if (errno == EPIPE) std::raise(SIGPIPE);  // as under `| head`
      throw std::runtime_error("cannot write to standard output");
    }
    at_line_start_ = text.ends_with('\n');
  }

  LogsRequest& request_;
  std::map<std::string, std::int64_t> offsets_;
  Json started_;
  std::string last_stream_;
  bool at_line_start_ = true;
};

void logs(LogsRequest& request) {
  LogPrinter printer(request);
  Json job = printer.catch_up();
  for (; request.follow && !has_ended(job); job = printer.catch_up()) pause_for(kSecond / 5);
  if (!printer.found_any()) fmt::print(stderr, "fedsched: there is no such log; {}\n", describe_job(job));
}

}  // namespace

CliCommand logs_command() {
  const auto request = std::make_shared<LogsRequest>();
  CliCommand command = client_command("logs", "Print a job's output, from whichever cluster has it",
                                      "fedsched logs 12 --follow", request, logs);
  command.add(
      {job_id_option(request->id),
       switch_option("-f,--follow", "Go on until the job has ended", request->follow),
       {"--task", "NAME", "Only this task's", [request](const std::string& text) { request->task = text; }},
       count_option("--instance", "Only this instance's", request->instance, 0, kMaxJobInstances),
       switch_option("--raw", "The bytes as they are: no headings, and control characters are not escaped",
                     request->raw)});
  return command;
}

}  // namespace fedsched
