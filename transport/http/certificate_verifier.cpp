#include "transport/http/certificate_verifier.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "common/base/files.hpp"

namespace fedsched {

struct CertificateVerifier::State {
  std::string host;
  std::filesystem::path authority;
  std::unique_ptr<X509, decltype(&X509_free)> pinned{nullptr, X509_free};
  /// Loaded for the first handshake that needs them, since reading the system's roots is slow.
  std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> roots{nullptr, X509_STORE_free};
  bool refused = false;

  /// If no root can be read, the store stays empty and no chain is trusted.
  void load_roots() {
    roots.reset(X509_STORE_new());
    if (authority.empty()) {
      X509_STORE_set_default_paths(roots.get());
    } else {
      X509_STORE_load_locations(roots.get(), authority.c_str(), nullptr);
    }
    ERR_clear_error();
  }

  [[nodiscard]] bool trusts(X509_STORE_CTX* chain) const {
    X509* const shown = X509_STORE_CTX_get0_cert(chain);
    if (pinned) return X509_cmp(shown, pinned.get()) == 0;
    return X509_verify_cert(chain) == 1 &&
           (X509_check_ip_asc(shown, host.c_str(), 0) == 1 ||
            X509_check_host(shown, host.data(), host.size(), X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT, nullptr) ==
                1);
  }

  static int verify(X509_STORE_CTX* chain, void* self) {
    State& state = *static_cast<State*>(self);
    if (state.trusts(chain)) return 1;
    state.refused = true;
    X509_STORE_CTX_set_error(chain, X509_V_ERR_APPLICATION_VERIFICATION);
    return 0;
  }
};

CertificateVerifier::CertificateVerifier(std::string host, std::filesystem::path authority)
    : state_(std::make_unique<State>(State{std::move(host), std::move(authority)})) {
  if (!state_->authority.empty()) check_readable(state_->authority);
}

CertificateVerifier::~CertificateVerifier() = default;

bool CertificateVerifier::pin(const std::filesystem::path& certificate) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(certificate.c_str(), "r"), BIO_free);
  X509* const first = file ? PEM_read_bio_X509(file.get(), nullptr, nullptr, nullptr) : nullptr;
  if (first != nullptr) state_->pinned.reset(first);
  return first != nullptr;
}

bool CertificateVerifier::is_pinned() const { return state_->pinned != nullptr; }

void CertificateVerifier::install(ssl_ctx_st* context) {
  state_->refused = false;
  if (!state_->pinned) {
    if (!state_->roots) state_->load_roots();
    SSL_CTX_set1_verify_cert_store(context, state_->roots.get());
  }
  SSL_CTX_set_cert_verify_callback(context, State::verify, state_.get());
}

bool CertificateVerifier::has_refused() const { return state_->refused; }

}  // namespace fedsched
