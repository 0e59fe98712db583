// `fedsched token` creates, lists and revokes the API's tokens: through the API or, while no global agent
// runs, in the state folder itself.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "common/base/text.hpp"
#include "common/base/text_table.hpp"
#include "common/parse/dates.hpp"
#include "global/api/call.hpp"
#include "global/api/tokens.hpp"

namespace fedsched {
namespace {

struct TokenRequest {
  Client client;
  /// As the API takes it.
  Json token = Json::object();
};

using FolderAction = std::function<std::string(TokenStore&, LogEvent::Fields&)>;

/// Sends the request or, if no agent serves the state folder, does `in_folder` there and logs that as
/// `action`.
Json perform(Client& client, const ApiRequest& request, const char* action, const FolderAction& in_folder) {
  const std::optional<StateFolder> state = client.unserved_state();
  if (!state) return Json::parse(client.send(request));
  if (!std::filesystem::exists(state->root()) && request.body.empty())
    throw InputError(printable(state->root().string()) + ": there is no such state folder; check --state");
  state->create();
  TokenStore tokens(*state);
  LogEvent::Fields audited;
  try {
    const Json answer = Json::parse(in_folder(tokens, audited));
    if (action != nullptr) open_audit_log(*state).write({audit_event(action, first_admin(), audited)});
    return answer;
  } catch (const Rejection& rejection) {
    throw InputError(rejection.what());
  }
}

void create_token(TokenRequest& request) {
  const std::string body = request.token.dump(-1, ' ', false, Json::error_handler_t::replace);
  const Json answer =
      perform(request.client, {"POST", "/v1/tokens", body}, "token_create",
              [&](TokenStore& tokens, LogEvent::Fields& audited) {
                return create_token_in(tokens, Document::parse_json(body, "the token"), audited);
              });
  request.client.wants_json() ? print_json(answer) : fmt::print("{}\n", text_of(answer.at("token")));
}

void list_tokens(TokenRequest& request) {
  const Json answer =
      perform(request.client, {"GET", "/v1/tokens"}, nullptr,
              [](TokenStore& tokens, LogEvent::Fields& /*audited*/) { return list_tokens_in(tokens); });
  Table table = {{"name", "role", "queues", "created"}};
  for (const Json& token : answer.at("tokens")) {
    const Json& queues = token.at("queues");
    table.push_back(
        {text_of(token.at("name")), text_of(token.at("role")),
         queues.is_null() ? "(all)" : printable(join(queues.get<std::vector<std::string>>(), ",")),
         format_moment(from_seconds(token.at("created").get<double>()))});
  }
  request.client.wants_json() ? print_json(answer)
                              : fmt::print("{}The state folder's file `token` holds an admin's too.\n",
                                           align(table, table.front().size()));
}

void revoke_token(TokenRequest& request) {
  const std::string name = request.token.at("name");
  const Json answer = perform(
      request.client, {"POST", "/v1/tokens/" + percent_encoded(name) + "/revoke"}, "token_revoke",
      [&](TokenStore& tokens, LogEvent::Fields& audited) { return revoke_token_in(tokens, name, audited); });
  request.client.wants_json() ? print_json(answer) : fmt::print("Revoked {}. Its jobs go on.\n", quote(name));
}

}  // namespace

CliCommand token_command() {
  const auto request = std::make_shared<TokenRequest>();
  const auto set_queues = [request](const std::string& text) {
    for (const std::string& queue : split(text, ","))
      request->token["queues"].push_back(std::string(trim(queue)));
    if (!request->token.contains("queues")) throw InputError("name at least one queue");
  };
  const Option name{"name", "NAME", "Its holder's name, which jobs and the audit log record",
                    [request](const std::string& text) { request->token["name"] = text; }, Occurs::kRequired};
  const char* const example = "fedsched token create alice --role user --queues research";
  CliCommand create =
      client_command("create", "Print a new token. Only its hash is stored", example, request, create_token);
  create.add(
      {name,
       {"--role", "ROLE", "viewer reads; user also submits and cancels; admin may do everything",
        [request](const std::string& text) { request->token["role"] = name_of(parse_role(text)); },
        Occurs::kRequired},
       {"--queues", "A,B",
        "The queues that a user works in (default: default), or whose output a viewer reads (default: none)",
        set_queues, Occurs::kRepeated},
       request->client.json_option()});
  CliCommand list = client_command("list", "List the tokens' names and rights", "fedsched token list",
                                   request, list_tokens);
  list.add({request->client.json_option()});
  CliCommand revoke = client_command("revoke", "Refuse a token from now on", "fedsched token revoke alice",
                                     request, revoke_token);
  revoke.add({name, request->client.json_option()});
  return {"token", "Create, list and revoke the API's tokens", example, {}, {}, {create, list, revoke}};
}

}  // namespace fedsched
