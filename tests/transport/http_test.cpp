// These tests run the HTTP server and the commands' connection against each other on loopback.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/descriptor.hpp"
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

  [[nodiscard]] Descriptor begin_request(const std::string& bytes) const {
    const auto port = static_cast<std::uint16_t>(HttpAddress::parse(server.url()).port);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    Descriptor client(checked(::socket(AF_INET, SOCK_STREAM, 0), "cannot make a socket"));
    EXPECT_EQ(::connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(::send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
    return client;
  }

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

TEST_F(Http, UnfinishedRequestsHoldUpNoOther) {
  const std::string begun = "PUT /models/m HTTP/1.1\r\nContent-Length: 9\r\n\r\nx";
  std::vector<Descriptor> slow(200);
  for (Descriptor& client : slow) client = begin_request(begun);
  EXPECT_EQ(send({"GET", "/page.css"}).status, 200);
  // None of them had to be given up for that.
  ASSERT_EQ(::write(slow.front().get(), "12345678", 8), 8);
  std::array<char, 1024> reply{};
  ASSERT_GT(::read(slow.front().get(), reply.data(), reply.size() - 1), 0);
  EXPECT_THAT(reply.data(), testing::EndsWith("model|m|x12345678"));
}

TEST_F(Http, AHugeTrailerOrTheBodyOfAGetEndsOnlyItsOwnRequest) {
  const auto reply_to = [&](const std::string& bytes) {
    std::array<char, 13> status{};
    const Descriptor client = begin_request(bytes);
    return ::read(client.get(), status.data(), status.size() - 1) > 0 ? std::string(status.data()) : "none";
  };
  EXPECT_NE(reply_to("GET /page.css HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX: " +
                     std::string(70'000, 'a') + "\r\n\r\n"),
            "HTTP/1.1 200");
  EXPECT_EQ(reply_to("GET /page.css HTTP/1.1\r\nContent-Length: 5000\r\n\r\n"), "HTTP/1.1 413");
  EXPECT_EQ(send({"GET", "/page.css"}).status, 200);
}

TEST_F(Http, ACompressedBodyIsUnpacked) {
  using namespace std::string_literals;
  const std::string deflated = "\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd2"s;
  EXPECT_EQ(send({"PUT", "/models/m", deflated, {{"Content-Encoding", "deflate"}}}).body, "model|m|hi");
  EXPECT_EQ(send({"PUT", "/models/m", "\x8b\x00\x80hi\x03"s, {{"Content-Encoding", "br"}}}).body,
            "model|m|hi");
  EXPECT_EQ(send({"PUT", "/models/m", "hi", {{"Content-Encoding", "gzip"}}}).status, 400);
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
