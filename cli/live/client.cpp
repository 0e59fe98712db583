#include "cli/live/client.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/options.hpp"
#include "common/base/clock.hpp"
#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "common/base/random.hpp"
#include "common/parse/document.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

std::string line_of(const fs::path& file) { return std::string(trim(read_file(file))); }

std::string message_of(const ClientResponse& response) {
  try {
    return printable(Document::parse_json(response.body, "the answer").at("error").text());
  } catch (const InputError&) {
    return fmt::format("the server answered with status {}; check that it is a fedsched global agent",
                       response.status);
  }
}

std::string body_of(ClientResponse response) {
  if (response.status < 300) return std::move(response.body);
  if (response.status < 500 && response.status != 429) throw InputError(message_of(response));
  throw std::runtime_error(message_of(response));
}

JobId parse_id(const std::string& text) { return static_cast<JobId>(parse_count(text, 1, kMaxSeed)); }

}  // namespace

Option state_option(fs::path& target) {
  return path_option("--state", "DIR",
                     "The state folder (default: FEDSCHED_STATE, or ~/.local/state/fedsched)", target);
}

StateFolder state_folder(const fs::path& given) {
  if (!given.empty()) return StateFolder(given);
  if (const std::string named = environment_variable("FEDSCHED_STATE"); !named.empty())
    return StateFolder(named);
  if (environment_variable("HOME").empty()) throw InputError("name a state folder with --state");
  return StateFolder(environment_variable("HOME") + "/.local/state/fedsched");
}

std::vector<Option> Client::options() {
  return {state_option(state_),
          {"--server", "URL", "The API's address, instead of --state (default: FEDSCHED_SERVER)",
           [this](const std::string& text) { server_ = text; }},
          path_option(
              "--token-file", "FILE",
              "Holds the token (default: FEDSCHED_TOKEN with --server, and the state folder's own otherwise)",
              token_file_),
          path_option("--certificate", "FILE", "Trust this certificate or authority (default: the system's)",
                      certificate_)};
}

Option Client::json_option() { return switch_option("--json", "Print the API's answer", json_); }

void Client::connect() {
  std::signal(SIGPIPE, SIG_IGN);
  if (!state_.empty() && !server_.empty()) throw InputError("give --state or --server, and not both");
  if (state_.empty() && server_.empty()) server_ = environment_variable("FEDSCHED_SERVER");
  if (!server_.empty()) {
    token_ = token_file_.empty() ? std::string(trim(environment_variable("FEDSCHED_TOKEN")))
                                 : line_of(token_file_);
    if (token_.empty())
      throw InputError("--server needs the token; pass --token-file, or set FEDSCHED_TOKEN");
    connection_ = std::make_unique<ApiConnection>(server_, certificate_);
    return;
  }
  const StateFolder state = state_folder(state_);
  const std::string advice = "start one with `fedsched up" +
                             (state_.empty() ? "`" : " --state " + shell_word(state_.string()) + "`");
  std::error_code absent;
  if (state.runs("up") && !fs::exists(state.ready(), absent))
    throw Unreachable(printable(state.root().string()) + ": `fedsched up` is not ready; see its output");
  if (!state.runs("global") || !fs::exists(state.server(), absent))
    throw Unreachable(printable(state.root().string()) + ": no global agent runs here; " + advice);
  std::string url;
  try {
    url = line_of(state.server());
  } catch (const InputError& problem) {
    throw Unreachable(problem.what());  // it is just starting again
  }
  token_ = line_of(token_file_.empty() ? state.token() : token_file_);
  connection_ = std::make_unique<ApiConnection>(url, certificate_);
  // The address may be localhost, which a certificate seldom names.
  if (certificate_.empty() && fs::exists(state.certificate())) connection_->pin(line_of(state.certificate()));
}

std::optional<StateFolder> Client::unserved_state() const {
  if (!server_.empty() || (state_.empty() && !environment_variable("FEDSCHED_SERVER").empty()))
    return std::nullopt;
  StateFolder state = state_folder(state_);
  return state.runs("global") || state.runs("up") ? std::nullopt : std::optional(std::move(state));
}

Time Client::retry_window() const {
  const bool expected =
      reached_ ||
      (server_.empty() && (state_folder(state_).runs("up") || state_folder(state_).runs("global")));
  return (expected ? 60 : 2) * kSecond;
}

ClientResponse Client::send_with_retries(const ApiRequest& request) {
  for (const Time start = boot_time();; pause_for(kSecond / 20)) {
    try {
      if (!connection_) connect();
      ApiRequest signed_request = request;
      signed_request.headers["Authorization"] = "Bearer " + token_;
      if (deadline_ != kNever) signed_request.timeout = std::max(deadline_ - boot_time(), kSecond);
      ClientResponse response = connection_->send(signed_request);
      reached_ = true;
      return response;
    } catch (const Unreachable& problem) {
      connection_.reset();
      if (boot_time() >= deadline_)
        throw std::runtime_error(std::string("the time is up, and ") + problem.what());
      if (boot_time() <= start + retry_window()) continue;
      std::error_code absent;
      if (server_.empty() && !fs::exists(state_folder(state_).store(), absent))
        throw InputError(problem.what());  // most likely a wrong path
      throw;
    }
  }
}

std::string Client::send(const ApiRequest& request) {
  // A cluster is briefly silent whenever an agent restarts.
  constexpr Time kBriefly = 2 * kSecond;
  const Time start = boot_time();
  ClientResponse response = send_with_retries(request);
  for (; response.status == 503 && boot_time() < start + kBriefly; response = send_with_retries(request))
    pause_for(kSecond / 10);
  return body_of(std::move(response));
}

std::string Client::get_when_available(const std::string& path) {
  ClientResponse response = send_with_retries({"GET", path});
  for (; response.status == 503; response = send_with_retries({"GET", path})) pause_for(kSecond / 4);
  return body_of(std::move(response));
}

Option job_ids_option(std::vector<JobId>& target, std::string help) {
  return {"ids", "ID", std::move(help),
          [&target](const std::string& text) { target.push_back(parse_id(text)); }, Occurs::kRepeated};
}

Option job_id_option(JobId& target) {
  return {"id", "ID", "A job, as `submit` printed it",
          [&target](const std::string& text) { target = parse_id(text); }, Occurs::kRequired};
}

std::string job_path(JobId id, std::string_view rest) { return fmt::format("/v1/jobs/{}{}", id, rest); }

void pause_for(Time span) { std::this_thread::sleep_for(std::chrono::microseconds(span)); }

}  // namespace fedsched
