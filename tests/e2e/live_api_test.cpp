// These tests use the HTTP API and the dashboard of a running federation.
#include <nlohmann/json.hpp>

#include <set>

#include "global/api/routes.hpp"
#include "policy/shipped_models.hpp"
#include "tests/e2e/live_federation.hpp"
#include "transport/http/api_connection.hpp"

namespace fedsched {
namespace {

using nlohmann::json;

class LiveApi : public LiveFederation {
 protected:
  ClientResponse call(const std::string& method, const std::string& path, const std::string& body = "",
                      std::map<std::string, std::string> headers = {}) {
    headers.emplace("Authorization", "Bearer " + await_line("s/token"));
    return ApiConnection(url(), {}).send({method, path, body, headers});
  }
};

/// The parts of a value that its schema does not allow; empty if the value conforms.
std::string violations(const json& value, const json& schema, const json& description) {
  if (schema.contains("$ref"))
    return violations(value, description.at(json::json_pointer(schema["$ref"].get<std::string>().substr(1))),
                      description);
  if (schema.contains("enum")) return std::ranges::count(schema["enum"], value) > 0 ? "" : value.dump();
  const std::string types = schema["type"].dump();
  const auto allows = [&](const char* type) { return types.find(type) != std::string::npos; };
  if (!allows(value.type_name()) && (!value.is_number_integer() || !allows("integer")))
    return value.dump() + " is no " + types;
  std::string found;
  if (value.is_array()) {
    for (const json& item : value) found += violations(item, schema["items"], description);
  } else if (value.is_object()) {
    for (const auto& entry : value.items())
      found += schema["properties"].contains(entry.key())
                   ? violations(entry.value(), schema["properties"][entry.key()], description)
                   : entry.key();
  }
  return found;
}

TEST_F(LiveApi, TheRouteTableAndOpenApiListTheSameRoutesWithTheSameAccess) {
  up();
  using Row = std::tuple<std::string, std::string, std::string>;  // the method, the path and the least role
  std::set<Row> described;
  const json paths = json::parse(call("GET", "/openapi.json").body).at("paths");
  for (const auto& path : paths.items()) {
    for (const auto& operation : path.value().items())
      described.emplace(
          operation.key(), path.key(),
          operation.value().value("security", json()) == json::array() ? "" : operation.value().at("x-role"));
  }
  std::vector<Row> routed;
  for (const ApiRoute& route : api_routes())
    routed.emplace_back(lower_case(route.method), route.path, route.role ? name_of(*route.role) : "");
  EXPECT_THAT(routed, testing::UnorderedElementsAreArray(described));
}

TEST_F(LiveApi, AWrongPathOrMethodIsNotFoundButOnlyWithTheToken) {
  up();
  const ClientResponse wrong_method = call("DELETE", "/v1/jobs/1");
  EXPECT_EQ(wrong_method.status, 404);
  EXPECT_EQ(wrong_method.body, "{\"error\":\"there is no route DELETE '/v1/jobs/1'; see /openapi.json\"}\n");
  EXPECT_EQ(call("GET", "/v1/jobs/1/other").body, "{\"error\":\"there is no job '1/other'\"}\n");
  ApiConnection stranger(url(), {});
  EXPECT_EQ(stranger.send({"GET", "/absent"}).status, 401);
  EXPECT_EQ(stranger.send({"POST", "/healthz"}).status, 401);
  EXPECT_EQ(stranger.send({"HEAD", "/healthz"}).status, 200);
}

TEST_F(LiveApi, TheLongestPathIsRoutedEvenUnderASmallStackLimit) {
  launch("sh -c 'ulimit -s 1024 && exec fedsched global --state s'");
  const std::string filler(8100, 'x');
  EXPECT_THAT(call("GET", "/v1/jobs/" + filler).body, HasSubstr("there is no job"));
  EXPECT_THAT(call("POST", "/v1/clusters/" + filler).body, HasSubstr("there is no route"));
  EXPECT_EQ(call("GET", "/v1/jobs/" + filler + filler).status, 414);
}

TEST_F(LiveApi, EveryDescribedRouteNeedsTheTokenAndAnswersAsDescribed) {
  up();
  EXPECT_EQ(std::filesystem::status(scratch.path("s/token")).permissions(),
            std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  ask("wait " + submit("-- echo hello"));
  submit("--queue east --allowed-clusters east --cpu 4 -- sleep 600");
  submit("--queue east --allowed-clusters east --cpu 4 -- true");
  const json description = json::parse(ApiConnection(url(), {}).send({"GET", "/openapi.json"}).body);
  const std::map<std::string, std::string> parts = {{"{id}", "1"}, {"{stream}", "0.0.1"}, {"{name}", "east"}};
  const std::map<std::string, std::string> bodies = {
      {"/v1/jobs", R"({"tasks": [{"command": ["true"]}]})"},
      {"/v1/batches", R"({"jobs": [{"tasks": [{"command": "true"}]}]})"},
      {"/v1/cancellations", R"({"ids": [1]})"},
      {"/v1/prunings", R"({"older_than": "1d"})"},
      {"/v1/rules", "queues: [{name: east}]"},
      {"/v1/tokens", R"({"name": "east", "role": "user"})"},
      {"/v1/models/learned", encode_model(*shipped_model("learned"))}};
  ASSERT_GT(description["paths"].size(), 15);
  for (const auto& route : description["paths"].items()) {
    std::string path;
    for (const std::string& part : split(route.key(), "/"))
      path += "/" + (parts.contains(part) ? parts.at(part) : part);
    if (path.starts_with("/v1/models")) path = "/v1/models/learned";
    if (path == "/v1/waits") path += "?ids=2,3";
    if (path.ends_with("/remove")) continue;  // LiveUsageCommands has a cluster that has left
    for (const auto& operation : route.value().items()) {
      const std::string method =
          std::map<std::string, std::string>{{"get", "GET"}, {"post", "POST"}, {"put", "PUT"}}.at(
              operation.key());
      const std::string body = method != "GET" && bodies.contains(path) ? bodies.at(path) : "";
      EXPECT_EQ(call(method, path, body, {{"Authorization", "Bearer wrong"}}).status,
                path == "/healthz" ? 200 : 401)
          << path;
      const ClientResponse response = call(method, path, body);
      const json& content =
          operation.value()["responses"].at(std::to_string(response.status)).at("content").front();
      EXPECT_EQ(content.contains("schema")
                    ? violations(json::parse(response.body), content["schema"], description)
                    : "",
                "")
          << path;
    }
  }
  EXPECT_THAT(call("GET", "/metrics").body, AllOf(HasSubstr("fedsched_cluster_up{cluster=\"west\"} 1"),
                                                  HasSubstr("# TYPE fedsched_jobs_ended_total counter")));
}

TEST_F(LiveApi, EachLimitAndMistakeHasItsStatusAndChangesNothing) {
  up("--max-queued 3");
  const std::string job = R"({"tasks": [{"command": ["true"]}]})";
  EXPECT_EQ(call("POST", "/v1/jobs", job, {{"Idempotency-Key", "k"}}).body, "{\"id\":1,\"count\":1}\n");
  EXPECT_EQ(submit("--key k -- true"), "1");
  EXPECT_EQ(
      call("POST", "/v1/jobs", R"({"tasks": [{"command": ["false"]}]})", {{"Idempotency-Key", "k"}}).status,
      409);
  EXPECT_EQ(call("POST", "/v1/jobs", "{").status, 400);
  EXPECT_EQ(call("POST", "/v1/cancellations", R"({"queue": "default", "user": null})").status, 400);
  EXPECT_EQ(call("POST", "/v1/jobs", std::string(500'000, '[') + std::string(500'000, ']')).status, 400);
  EXPECT_EQ(call("POST", "/v1/jobs", job + std::string(2 << 20, ' ')).status, 413);
  EXPECT_EQ(call("POST", "/v1/batches", std::string(9 << 20, ' ')).status, 413);
  EXPECT_EQ(
      call("POST", "/v1/batches", R"({"jobs": [)" + job + R"(, {"tasks": [{"command": "x", "cpu": 99}]}]})")
          .status,
      422);
  EXPECT_EQ(call("POST", "/v1/batches", R"({"jobs": [)" + join({job, job, job, job}, ",") + "]}").status,
            429);
  EXPECT_EQ(call("GET", "/v1/jobs?state=gone").status, 400);
  EXPECT_EQ(call("GET", "/v1/jobs/2").status, 404);
  ask("wait 1");
  EXPECT_EQ(call("GET", "/v1/jobs/1/logs/..%2F..%2Flease").body, "");
}

TEST_F(LiveApi, StatusListsTheLatestThousandAndPagesBeyond) {
  up("--executor emulated");
  call("POST", "/v1/batches",
       R"({"jobs": [)" + join(std::vector<std::string>(1200, R"({"tasks": [{"duration": 0}]})"), ",") + "]}");
  ask("wait");
  const json first = json::parse(ask("status --json"));
  EXPECT_EQ(first["jobs"].size(), 1000);
  EXPECT_EQ(first["jobs"][0]["id"], 1200);
  EXPECT_EQ(first["queues"][0]["succeeded"], 1200);
  const json rest = json::parse(ask("status --json --before " + first["next_before"].dump()));
  EXPECT_EQ(rest["jobs"].size(), 200);
  EXPECT_TRUE(rest["next_before"].is_null());
}

TEST_F(LiveApi, ASearchFindsRareJobsHoweverFarApart) {
  up("--executor emulated");
  for (const char* const last_id : {"9999", "10000", "25000000000"}) {
    submit("--name Needle-a --queue rare -- true");
    submit("--name hay -- true");
    down(SIGTERM);
    scratch.write("s/last-id", last_id + std::string("\n"));
    up("--executor emulated");
  }
  submit("--name hay -- true");
  const auto ids = [&](const std::string& query) {
    const json page = json::parse(call("GET", "/v1/jobs?" + query).body);
    std::string text;
    for (const json& job : page.at("jobs")) text += job.at("id").dump() + " ";
    return text + page.at("next_before").dump();
  };
  EXPECT_EQ(ids("q=needle+RARE"), "10002 10000 1 null");
  EXPECT_EQ(ids("queue=rare&limit=2"), "10002 10000 10000");
  EXPECT_EQ(ids("queue=rare&limit=2&before=10000"), "1 null");
  EXPECT_EQ(ids("name=Needle"), "null");
  EXPECT_EQ(ids("q=25000000001"), "25000000001 null");
}

TEST_F(LiveApi, ClientsThatPollHoldNoThread) {
  up();
  std::list<ApiConnection> pollers;
  for (int i = 0; i < 100; ++i)
    EXPECT_EQ(pollers.emplace_back(url(), "").send({"GET", "/healthz"}).status, 200);
  EXPECT_LT(scratch.list("/proc/" + await_line("s/global.pid") + "/fd").size(), 50);
}

TEST_F(LiveApi, ServesTlsAndAClientTrustsOnlyTheRightCertificate) {
  const auto make_certificate = [&](const std::string& name) {
    succeed(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext "
        "subjectAltName=IP:127.0.0.1 -keyout " +
        name + ".key -out " + name + ".pem");
  };
  make_certificate("own");
  make_certificate("other");
  up("--tls-certificate own.pem --tls-key own.key");
  ASSERT_TRUE(url().starts_with("https://"));
  ask("wait " + submit("-- true"));
  const std::string remote = "fedsched status --token-file s/token --server " + url();
  EXPECT_THAT(succeed(remote + " --certificate own.pem"), HasSubstr("succeeded"));
  for (const char* trust : {"", " --certificate other.pem"})
    EXPECT_THAT(run(remote + trust).err, HasSubstr("not trusted"));
  EXPECT_THAT(succeed("env SSL_CERT_FILE=own.pem " + remote), HasSubstr("succeeded"));
  EXPECT_THAT(input_error([] { const ApiConnection unused("http://scheduler.example:7400", {}); }),
              HasSubstr("use https"));
}

TEST_F(LiveApi, ACertificateMustNameTheHostInItsCommonNameOrItsAlternativeNames) {
  succeed(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -addext "
      "subjectAltName=DNS:scheduler.example -keyout own.key -out own.pem");
  up("--tls-certificate own.pem --tls-key own.key");
  const std::string port = url().substr(url().rfind(':'));
  const std::string status = "fedsched status --token-file s/token --certificate own.pem --server https://";
  EXPECT_THAT(succeed(status + "localhost" + port), HasSubstr("east"));
  const Outcome unnamed = run(status + "127.0.0.1" + port);
  EXPECT_EQ(unnamed.status, 2);
  EXPECT_THAT(unnamed.err, HasSubstr("is for another name"));
}

TEST_F(LiveApi, CommandsBesideTheStateTrustJustTheServedCertificateWhateverItsName) {
  const std::string request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ";
  const std::string issue =
      request + "-subj /CN=scheduler.example -CA ca.pem -CAkey ca.key -keyout own.key -out own.pem";
  succeed(request + "-subj /CN=authority -keyout ca.key -out ca.pem");
  succeed(issue);
  up("--tls-certificate own.pem --tls-key own.key");
  EXPECT_THAT(ask("wait " + submit("-- true")), HasSubstr("succeeded"));
  succeed(issue);  // a renewal, which the agent has not loaded
  EXPECT_THAT(ask("status"), HasSubstr("succeeded"));
  succeed("cp own.pem s/certificate.pem");
  EXPECT_THAT(client("status").err, HasSubstr("not the global agent's own"));
}

TEST_F(LiveApi, TheDashboardShowsClustersReasonsAndLogsAsText) {
  up();
  submit(
      "--name '<img src=x>' --cpu 4 --allowed-clusters east -- sh -c 'echo \"<b>bold</b>\"; echo >up; sleep "
      "600'");
  await_line("up");
  submit("--queue guests --allowed-clusters east -- true");
  const auto page = [&](const std::string& fragment) {
    const Outcome browser =
        run(browser_command("--virtual-time-budget=3000 " + shell_word(url() + "/#" + fragment)));
    EXPECT_EQ(browser.status, 0) << browser.err;
    EXPECT_THAT(browser.err, Not(HasSubstr("CONSOLE")));
    return browser.out;
  };
  EXPECT_THAT(page(""), AllOf(HasSubstr("<form id=\"login\">"), Not(HasSubstr("east"))));
  EXPECT_THAT(page("job=1&token=" + await_line("s/token")),
              AllOf(HasSubstr("<td>west</td>"), HasSubstr("<td>guests</td>"),
                    HasSubstr("no node has more than cpu 0 free"), HasSubstr("Job 1: &lt;img src=x&gt;"),
                    HasSubstr("<pre id=\"log\">&lt;b&gt;bold"), Not(HasSubstr("<img")),
                    testing::ContainsRegex("<canvas id=\"reserved\" [^>]*width=")));
}

}  // namespace
}  // namespace fedsched
