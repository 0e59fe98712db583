// These tests give out tokens, and check what each role may do and what the audit log keeps.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "global/api/routes.hpp"
#include "tests/e2e/live_federation.hpp"
#include "transport/http/api_connection.hpp"

namespace fedsched {
namespace {

class LiveAccess : public LiveFederation {
 protected:
  /// Also writes the token to the file NAME.
  std::string create(const std::string& name, const std::string& rights) {
    const std::string token(trim(ask("token create " + name + " --role " + rights)));
    scratch.write(name, token);
    return token;
  }

  ClientResponse call(const std::string& token, const std::string& method, const std::string& path,
                      const std::string& body = "") {
    return ApiConnection(url(), {}).send({method, path, body, {{"Authorization", "Bearer " + token}}});
  }

  /// Each entry's event, user and status.
  std::vector<std::string> audited() {
    std::vector<std::string> entries;
    for (const std::string& line : split(file("s/logs/audit.log"), "\n")) {
      const auto entry = nlohmann::json::parse(line);
      entries.push_back(fmt::format("{} {} {}", entry.value("event", ""), entry.value("user", ""),
                                    entry.value("status", 0)));
    }
    return entries;
  }
};

TEST_F(LiveAccess, EveryRouteAnswersEveryRoleAsItShould) {
  up();
  ask("wait " + submit("--queue team -- echo hello"));
  // Job 1 is in the queue `team`.
  const std::map<char, std::string> tokens = {{'a', create("boss", "admin")},
                                              {'u', create("member", "user --queues other,team")},
                                              {'o', create("outsider", "user --queues other")},
                                              {'r', create("reader", "viewer --queues team")},
                                              {'v', create("viewer", "viewer")},
                                              {'x', create("revoked", "admin")},
                                              {'n', ""}};
  ask("token revoke revoked");
  struct Row {
    const char* route;
    const char* allowed;
    const char* body = "";
  };
  const char* const job = R"({"queue": "team", "tasks": [{"command": "true"}]})";
  const std::string batch = fmt::format(R"({{"jobs": [{}]}})", job);
  const std::vector<Row> rows = {{"GET /healthz", "auorvxn"},
                                 {"GET /metrics", "auorv"},
                                 {"GET /v1/status", "auorv"},
                                 {"GET /v1/load", "auorv"},
                                 {"GET /v1/usage", "auorv"},
                                 {"GET /v1/waits", "auorv"},
                                 {"GET /v1/jobs", "auorv"},
                                 {"GET /v1/jobs/{id}", "auorv"},
                                 {"GET /v1/jobs/{id}/explanation", "auorv"},
                                 {"GET /v1/clusters", "auorv"},
                                 {"GET /v1/queues/{name}", "auorv"},
                                 {"GET /v1/identity", "auorv"},
                                 {"GET /v1/jobs/{id}/logs", "aur"},
                                 {"GET /v1/jobs/{id}/logs/{stream}", "aur"},
                                 {"POST /v1/jobs", "au", job},
                                 {"POST /v1/batches", "au", batch.c_str()},
                                 {"POST /v1/jobs/{id}/cancel", "au"},
                                 {"POST /v1/cancellations", "au", R"({"ids": [1]})"},
                                 {"POST /v1/prunings", "a"},
                                 {"POST /v1/clusters/{name}/drain", "a"},
                                 {"POST /v1/clusters/{name}/evict", "a"},
                                 {"POST /v1/clusters/{name}/resume", "a"},
                                 {"POST /v1/clusters/{name}/remove", "a"},
                                 {"PUT /v1/rules", "a"},
                                 {"PUT /v1/models/{name}", "a"},
                                 {"GET /v1/tokens", "a"},
                                 {"POST /v1/tokens", "a"},
                                 {"POST /v1/tokens/{name}/revoke", "a"}};
  const std::map<std::string, std::string> parts = {{"{id}", "1"}, {"{stream}", "0.0.1"}, {"{name}", "team"}};
  for (const ApiRoute& route : api_routes()) {
    const std::string name = fmt::format("{} {}", route.method, route.path);
    const auto row = std::ranges::find(rows, name, &Row::route);
    ASSERT_NE(row, rows.end()) << name << " needs a row";
    std::string path;
    for (const std::string& part : split(route.path, "/"))
      path += "/" + (parts.contains(part) ? parts.at(part) : part);
    for (const auto& [who, token] : tokens) {
      const std::size_t entries = audited().size();
      const int status = call(token, route.method, path, row->body).status;
      const bool is_known = who != 'x' && who != 'n';
      const int refusal = is_known ? 403 : 401;
      const bool is_allowed = std::string_view(row->allowed).find(who) != std::string_view::npos;
      EXPECT_TRUE(is_allowed ? status != 401 && status != 403 && status < 500 : status == refusal)
          << name << " " << who << " " << status;
      EXPECT_EQ(audited().size() - entries, is_known && (!name.starts_with("GET") || !is_allowed) ? 1 : 0)
          << name << " " << who;
    }
  }
}

TEST_F(LiveAccess, AUserWorksOnlyInTheirQueuesAndUnderTheirName) {
  up();
  const std::string token = create("ada", "user --queues team");
  const std::string theirs = submit("--name sweep --queue other --user bo -- sh -c 'sleep 600 # secret'");
  const std::string own = submit("--token-file ada --name sweep --queue team --user bo -- sleep 600");
  EXPECT_EQ(field(own, "user") + " " + field(theirs, "user") + " " + field(submit("-- true"), "user"),
            "ada bo admin");
  EXPECT_THAT(client("submit --token-file ada -- true").err,
              HasSubstr("or submit to queue 'default'; it has only team"));
  const char* const mixed =
      R"({"jobs": [{"queue": "team", "tasks": [{"command": "true"}]}, {"tasks": [{"command": "true"}]}]})";
  EXPECT_EQ(call(token, "POST", "/v1/batches", mixed).status, 403);
  EXPECT_EQ(client("status 4").status, 2) << "no job of the batch was accepted";
  EXPECT_THAT(ask("explain --json " + theirs), HasSubstr("secret"));
  EXPECT_THAT(ask("explain --json --token-file ada " + theirs), Not(HasSubstr("secret")));

  EXPECT_EQ(client("cancel --token-file ada " + own + " " + theirs).status, 2);
  EXPECT_EQ(client("cancel --token-file ada --queue other").status, 2);
  EXPECT_EQ(field(own, "cancelling") + field(own, "ended"), "falsenull");
  ask("cancel --token-file ada --name sweep");
  client("wait " + own);
  EXPECT_EQ(field(own, "state") + " " + field(theirs, "cancelling"), "cancelled false");
}

TEST_F(LiveAccess, EachTokenHasItsOwnIdempotencyKeys) {
  up();
  create("ada", "user");
  create("bo", "user");
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_EQ(submit("--key k --token-file ada -- true"), "1");
    EXPECT_EQ(submit("--key k --token-file bo -- true"), "2");
    EXPECT_EQ(submit("--key k -- true"), "3");
  }
}

TEST_F(LiveAccess, AUserCannotBorrowTheNamespaceOfAnotherQueue) {
  scratch.write(
      "hub.kubeconfig",
      R"({"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
    "clusters": [{"name": "c", "cluster": {"server": "http://127.0.0.1:1"}}], "users": [{"name": "u", "user": {}}]})");
  up("", kTwoClusters + std::string("hub: {kubeconfig: hub.kubeconfig, namespaces: {vision: research}}"));
  create("ada", "user");
  EXPECT_THAT(client("submit --token-file ada --namespace vision -- true").err,
              HasSubstr("may not use namespace 'vision', which belongs to queue 'research'"));
}

TEST_F(LiveAccess, TokensAreKeptAsHashesWithOrWithoutARunningAgent) {
  const std::string early = create("ada", "user --queues a,b");
  create("gone", "admin");
  ask("token revoke gone");
  up();
  const std::string late = create("viewer", "viewer");
  EXPECT_THAT(ask("token list"), AllOf(testing::ContainsRegex("ada +user +a,b"), Not(HasSubstr("gone"))));
  for (const std::string& token : {early, late}) {
    EXPECT_EQ(call(token, "GET", "/v1/identity").status, 200);
    EXPECT_EQ(run("grep -r " + token + " s").status, 1);
  }
  for (const char* const wrong :
       {"create ada --role user", "create 'a b' --role user", "create c --role boss", "create c",
        "create admin --role user", "create c --role admin --queues a", "create c --role user --queues ,",
        "revoke absent", "revoke admin"})
    EXPECT_EQ(client(std::string("token ") + wrong).status, 2) << wrong;
  EXPECT_EQ(client("status --token-file gone").status, 2);
  EXPECT_EQ(client("token create c --role admin --token-file ada").status, 2);
  const std::vector<std::string> entries = audited();
  EXPECT_THAT(std::span(entries).first(4).back(), "token_create admin 201");
  EXPECT_EQ(entries.at(2), "token_revoke admin 0");
  EXPECT_EQ(entries.back(), "token_create ada 403");
}

}  // namespace
}  // namespace fedsched
