// These functions do the work of the routes under /v1/tokens. `fedsched token` calls them too, while no
// global agent runs. Each returns the JSON of its answer, and adds what it has changed to `audited`.
#pragma once

#include "common/parse/document.hpp"
#include "common/storage/event_log.hpp"
#include "global/access/token_store.hpp"

namespace fedsched {

std::string list_tokens_in(const TokenStore& tokens);

/// `asked` has the keys name, role and queues. Throws InputError.
std::string create_token_in(TokenStore& tokens, const Document& asked, LogEvent::Fields& audited);

/// Throws Rejection if there is no such token.
std::string revoke_token_in(TokenStore& tokens, const std::string& name, LogEvent::Fields& audited);

}  // namespace fedsched
