// A Client is how a command calls the global agent's API. It finds the address and the token, retries, and
// turns error statuses into exceptions. The options that these commands share are here too.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "cli/command.hpp"
#include "common/model/job.hpp"
#include "common/storage/state_folder.hpp"
#include "transport/http/api_connection.hpp"

namespace fedsched {

Option state_option(std::filesystem::path& target);
/// The state folder is `given`, or else FEDSCHED_STATE, or else ~/.local/state/fedsched.
StateFolder state_folder(const std::filesystem::path& given);

/// A Client retries through a restart of the global agent, so every request must be
/// safe to repeat.
class Client {
 public:
  /// These options write to the Client, so it must outlive them.
  std::vector<Option> options();
  Option json_option();
  [[nodiscard]] bool wants_json() const { return json_; }

  /// The state folder, unless the command is for a server or a global agent runs there.
  [[nodiscard]] std::optional<StateFolder> unserved_state() const;
  /// From this `boot_time` on, an agent that does not answer within a second is given up on.
  void set_deadline(Time deadline) { deadline_ = deadline; }

  /// Returns the response's body. Throws InputError for a request that is at fault, and std::runtime_error
  /// for any other failure.
  std::string send(const ApiRequest& request);
  std::string get(const std::string& path) { return send({"GET", path}); }
  /// Like `get`, but retries without limit while the status is 503, as when the job's cluster is silent.
  std::string get_when_available(const std::string& path);

 private:
  ClientResponse send_with_retries(const ApiRequest& request);
  void connect();
  /// How long to retry an agent that does not answer. It is longer if the agent is known to exist.
  [[nodiscard]] Time retry_window() const;

  std::filesystem::path state_;
  std::string server_;
  std::filesystem::path token_file_;
  std::filesystem::path certificate_;
  bool json_ = false;

  std::unique_ptr<ApiConnection> connection_;
  std::string token_;
  bool reached_ = false;
  Time deadline_ = kNever;
};

/// A command that calls `run` with the request, and has the options of its `client`.
template <class Request>
CliCommand client_command(std::string name, std::string summary, std::string example,
                          const std::shared_ptr<Request>& request, void (*run)(Request&)) {
  return {std::move(name),
          std::move(summary),
          std::move(example),
          request->client.options(),
          [request, run](const Arguments& /*arguments*/) { run(*request); },
          {}};
}

/// A positional argument for any number of job ids.
Option job_ids_option(std::vector<JobId>& target, std::string help);
/// A positional argument for exactly one job id.
Option job_id_option(JobId& target);
/// The API's path of a job, followed by `rest`.
std::string job_path(JobId id, std::string_view rest = "");

void pause_for(Time span);

}  // namespace fedsched
