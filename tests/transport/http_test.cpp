// These tests run the HTTP server and the commands' connection against each other on loopback.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/base/text.hpp"
#include "tests/support/builders.hpp"
#include "transport/http/api_connection.hpp"
#include "transport/http/server.hpp"

namespace fedsched {
namespace {

/// Answers with its name, the path's parameters and the body, between bars.
HttpHandler echo(const std::string& name) {
  return [name](const HttpRequest& request) {
    return HttpResponse{200, name + "|" + join(request.path_parameters, "|") + "|" + request.body};
  };
}

HttpService echo_service() {
  return {[](const HttpRequest& request) {
            return request.headers.contains("refuse") ? std::optional(error_response(401, "no"))
                                                      : std::nullopt;
          },
          {{"GET", "/page.css", echo("page")},
           {"GET", "/jobs/{id}/logs/{stream}", echo("log")},
           {"GET", "/jobs/{id}", echo("job")},
           {"POST", "/clusters/{name}/drain", echo("drain")},
           {"PUT", "/models/{name}", echo("model")}},
          [](const HttpRequest& request) { return HttpResponse{404, request.method + " " + request.path}; }};
}

class Http : public testing::Test {
 protected:
  ClientResponse send(const ApiRequest& request) { return ApiConnection(server.url(), {}).send(request); }

  HttpServer server{{}, {}, echo_service()};
};

TEST_F(Http, ParametersArriveDecodedAndOnlyTheLastMayHoldSlashes) {
  EXPECT_EQ(send({"GET", "/jobs/7/logs/a/b?offset=1"}).body, "log|7|a/b|");
  EXPECT_EQ(send({"GET", "/jobs/7/8/logs/a"}).body, "job|7/8/logs/a|");
  EXPECT_EQ(send({"GET", "/jobs/../x"}).body, "job|../x|");
  const std::string odd = "eu/west +%?#\n\r\xff";
  EXPECT_EQ(send({"POST", "/clusters/" + percent_encoded(odd) + "/drain"}).body, "drain|" + odd + "|");
}

TEST_F(Http, AnUnknownPathOrMethodGoesToTheFallback) {
  for (const ApiRequest& request : std::vector<ApiRequest>{{"GET", "/jobs/"},
                                                           {"GET", "/pageXcss"},
                                                           {"GET", "/page.css/"},
                                                           {"POST", "/page.css"},
                                                           {"POST", "/clusters//drain"},
                                                           {"PUT", "/jobs/7", "body"},
                                                           {"DELETE", "/jobs/7"},
                                                           {"OPTIONS", "/jobs/7"}})
    EXPECT_EQ(send(request).body, request.method + " " + request.path);
}

TEST_F(Http, HeadIsAGetWithoutTheBody) {
  const ClientResponse found = send({"HEAD", "/page.css"});
  EXPECT_EQ(found.status, 200);
  EXPECT_EQ(found.body, "");
  EXPECT_EQ(send({"HEAD", "/absent"}).status, 404);
}

TEST_F(Http, BodiesAreBinaryAndLimitedOnEveryPath) {
  std::string largest(kMaxRequestBytes, '\0');
  largest.back() = 'z';
  EXPECT_TRUE(send({"PUT", "/models/m", largest}).body == "model|m|" + largest);
  EXPECT_EQ(send({"PUT", "/models/m", largest + "z"}).status, 413);
  EXPECT_EQ(send({"POST", "/absent", largest + "z"}).status, 413);
}

TEST_F(Http, ARefusalComesBeforeRoutingAndBeforeTheBodyIsRead) {
  EXPECT_EQ(send({"GET", "/absent", "", {{"Refuse", "1"}}}).status, 401);
  // The body that this declares never comes.
  const ClientRequest unfinished{"PUT",        "/models/m", "",
                                 30 * kSecond, {},          {"Refuse: 1", "Content-Length: 99999999"}};
  EXPECT_EQ(HttpClient({server.url()}).send_and_wait(unfinished).status, 401);
}

TEST(HttpConnection, SaysWhichServerDoesNotAnswer) {
  const std::string url = HttpServer({}, {}, echo_service()).url();
  ApiConnection connection(url + "/", {});
  EXPECT_THAT([&] { connection.send({"GET", "/page.css"}); },
              testing::ThrowsMessage<Unreachable>(url + " does not answer (connection)"));
}

TEST(HttpConnection, RefusesMalformedUrlsAndPlainHttpBeyondLoopback) {
  for (const char* url :
       {"localhost:7400", "ftp://localhost", "http://", "http://localhost/v1", "http://me@localhost"})
    EXPECT_THAT(input_error([&] { const ApiConnection unused(url, {}); }),
                HasSubstr("is no server's address"))
        << url;
  EXPECT_THAT(input_error([] { const ApiConnection unused("http://[2001:db8::1]:7400", {}); }),
              HasSubstr("use https"));
}

}  // namespace
}  // namespace fedsched
