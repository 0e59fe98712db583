#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct ssl_ctx_st;  // OpenSSL's SSL_CTX

namespace fedsched {

/// A CertificateVerifier decides, through OpenSSL, whether a command trusts the certificate of the API's
/// server. libcurl's own check would not do: it cannot pin a certificate, ignores SSL_CERT_FILE and
/// SSL_CERT_DIR, and ignores the common name of a certificate that has alternative names. Only one thread may
/// use it.
class CertificateVerifier {
 public:
  /// Trusts a certificate for `host` that chains to a root in the file `authority`, or to one of the system's
  /// if that path is empty. Throws InputError if the file is unreadable.
  CertificateVerifier(std::string host, std::filesystem::path authority);
  ~CertificateVerifier();

  /// From now on, trusts only the first certificate in this file, whatever its names, dates and authority.
  /// Returns false, and changes nothing, if the file holds none.
  [[nodiscard]] bool pin(const std::filesystem::path& certificate);
  [[nodiscard]] bool is_pinned() const;

  /// Makes this verifier judge the handshakes of a context, which it must outlive.
  void install(ssl_ctx_st* context);
  /// Whether it has refused a certificate since the last `install`.
  [[nodiscard]] bool has_refused() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
