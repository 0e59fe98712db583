// These handlers say who the caller is, and list, create and revoke tokens.
#include "global/api/tokens.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched {

std::string list_tokens_in(const TokenStore& tokens) { return tokens_json(tokens.list()); }

std::string create_token_in(TokenStore& tokens, const Document& asked, LogEvent::Fields& audited) {
  asked.allow_keys({"name", "role", "queues"});
  Caller caller{asked.at("name").text(), asked.at("role").read(parse_role)};
  for (const Document& queue : asked.items_at({"queues"})) caller.queues.push_back(queue.text());
  const std::string token = tokens.create(caller);
  audited = {
      {"name", caller.name}, {"given_role", name_of(caller.role)}, {"queues", join(caller.queues, ",")}};
  return caller_json(caller, token);
}

std::string revoke_token_in(TokenStore& tokens, const std::string& name, LogEvent::Fields& audited) {
  if (!tokens.revoke(name))
    throw Rejection(
        Rejection::Kind::kUnknown,
        name == first_admin().name
            ? "the first admin's token cannot be revoked; to replace it, delete the file `token` in the "
              "state folder and restart the global agent"
            : fmt::format("there is no token named {}; see `fedsched token list`", quote(name)));
  audited = {{"name", name}};
  return list_tokens_in(tokens);
}

namespace handlers {

HttpResponse show_caller(ApiCall& call) { return {200, caller_json(call.caller)}; }

HttpResponse list_tokens(ApiCall& call) { return {200, list_tokens_in(call.context.tokens)}; }

HttpResponse create_token(ApiCall& call) {
  return {201, create_token_in(call.context.tokens, body_of(call.request, "the token"), call.audited)};
}

HttpResponse revoke_token(ApiCall& call) {
  return {200, revoke_token_in(call.context.tokens, call.request.path_parameters.at(0), call.audited)};
}

}  // namespace handlers
}  // namespace fedsched
