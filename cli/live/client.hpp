#pragma once

#include <filesystem>
#include <memory>

#include "cli/command.hpp"
#include "common/model/job.hpp"
#include "common/storage/state_folder.hpp"
#include "transport/http/api_connection.hpp"

namespace fedsched {

Option state_option(std::filesystem::path& target);
/// The one that was given, or else FEDSCHED_STATE, or else ~/.local/state/fedsched.
StateFolder state_folder(const std::filesystem::path& given);

/// A command's way to the global agent's API. It rides out a restart of that agent, so every request must be
/// safe to repeat.
class Client {
 public:
  /// They set its members, so it must outlive them.
  std::vector<Option> options();
  Option json_option();
  [[nodiscard]] bool wants_json() const { return json_; }

  /// The answer's body. Throws InputError for a request that is at fault, and std::runtime_error for any
  /// other failure.
  std::string send(const ApiRequest& request);
  std::string get(const std::string& path) { return send({"GET", path}); }
  /// The same, and while the job's cluster is silent it waits for that.
  std::string get_patiently(const std::string& path);

 private:
  WebReply exchange(const ApiRequest& request);
  void connect();
  /// How long to go on trying.
  [[nodiscard]] Time patience() const;

  std::filesystem::path state_;
  std::string server_;
  std::filesystem::path token_file_;
  std::filesystem::path certificate_;
  bool json_ = false;

  std::unique_ptr<ApiConnection> connection_;
  std::string token_;
  bool reached_ = false;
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

/// A positional argument that may be repeated.
Option job_ids_option(std::vector<JobId>& target, std::string help);
/// One that is required.
Option job_id_option(JobId& target);
std::string job_path(JobId id, std::string_view rest = "");

void pause_for(Time span);

}  // namespace fedsched
