// An ApiConnection is how a command reaches the global agent's HTTP API. It adds to the HttpClient the rules
// that commands follow: which addresses and certificates they accept, how long they wait, and how they word a
// failure.
#pragma once

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

#include "transport/http/certificate_verifier.hpp"
#include "transport/http/client.hpp"

namespace fedsched {

struct ApiRequest {
  std::string method;
  /// Percent-encoded, with the query.
  std::string path;
  std::string body = {};
  std::map<std::string, std::string> headers = {};
  /// How long all of it may take. With 0, it fails only after a minute's silence.
  Time timeout = 0;
};

/// Unreachable is thrown when no response came. The request may or may not have been carried out.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// It never uses a proxy, and holds no socket between requests. Only one thread may use it.
class ApiConnection {
 public:
  /// Trusts the certificates in the file `authority`, or the system's if that path is empty. Throws
  /// InputError for a malformed URL, for plain HTTP beyond loopback, and for an unreadable file.
  ApiConnection(const std::string& url, std::filesystem::path authority);

  /// From now on, trusts only the first certificate in this file, whatever its names and its authority.
  /// Throws InputError if the URL is an https one and the file holds no certificate.
  void pin(const std::filesystem::path& certificate);

  /// Blocks until the response has come. Throws Unreachable, or InputError if the server's certificate is not
  /// trusted.
  ClientResponse send(const ApiRequest& request);

 private:
  std::string url_;
  CertificateVerifier verifier_;
};

}  // namespace fedsched
