#include "transport/kubernetes/credentials.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/document.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr Time kMinute = 60 * kSecond;

std::string content_of(const Descriptor& file, std::size_t most) {
  std::string text(most, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(::pread(file.get(), text.data(), most, 0), 0)));
  return text;
}

/// The errors do not quote the plugin's output, which is secret.
Credential printed_credential(const std::string& text) {
  Credential credential;
  try {
    const Document status = Document::parse_json(text, "").at("status");
    credential = {status.text_at({"token"}), status.text_at({"clientCertificateData"}),
                  status.text_at({"clientKeyData"}),
                  to_moment(status.text_at({"expirationTimestamp"})).value_or(kNever)};
  } catch (const InputError&) {
    throw InputError("the credential plugin printed no ExecCredential");
  }
  if (credential.token.empty() && credential.certificate.empty())
    throw InputError("the credential plugin gave neither a token nor a certificate");
  return credential;
}

}  // namespace

void Credentials::refresh(Time now) {
  if (now < due_) return;
  if (current_ && now >= current_->expires) current_.reset();
  if (!process_) begun_ = now;
  try {
    std::optional<Credential> fresh =
        identity_.plugin
            ? ask_plugin(now, *identity_.plugin)
            : Credential{identity_.token.read(), identity_.certificate.read(), identity_.key.read()};
    due_ = now + (kSecond / 50);
    if (!fresh) return;
    fresh->token = std::string(trim(fresh->token));
    if (std::ranges::any_of(fresh->token, [](char c) { return c <= ' '; }))
      throw InputError("the token has spaces or line breaks in it");
    due_ = identity_.plugin ? std::max(fresh->expires - (10 * kSecond), now + kSecond) : now + kMinute;
    current_ = std::move(fresh);
    problem_.clear();
  } catch (const InputError& failure) {
    process_.reset();
    problem_ = failure.what();
    due_ = now + (2 * kSecond);
  }
}

void Credentials::reject() {
  if (identity_.plugin) current_.reset();
  due_ = std::min(due_, begun_ + kSecond);
}

std::optional<Credential> Credentials::ask_plugin(Time now, const Plugin& plugin) {
  const std::string prefix = "the credential plugin " + quote(plugin.command.string());
  if (!process_) {
    output_ = Descriptor(checked(::memfd_create("output", MFD_CLOEXEC), "cannot make a buffer"));
    errors_ = Descriptor(checked(::memfd_create("errors", MFD_CLOEXEC), "cannot make a buffer"));
    const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    try {
      process_ = std::make_unique<ChildProcess>(
          plugin.command, plugin.arguments,
          ChildOptions{plugin.environment, nothing.get(), output_.get(), errors_.get()});
    } catch (const std::system_error& failure) {
      throw InputError(fmt::format("{} cannot start: {}. {}", prefix, failure.code().message(),
                                   printable(trim(plugin.install_hint))));
    }
  }
  const std::optional<std::string> ending = process_->ending();
  if (!ending && now > begun_ + kMinute) throw InputError(prefix + " gave no answer within a minute");
  if (!ending) return std::nullopt;
  process_.reset();
  if (ending != "exited with status 0")
    throw InputError(fmt::format("{} {}: {}", prefix, *ending, printable(trim(content_of(errors_, 500)))));
  return printed_credential(content_of(output_, kMebibyte));
}

}  // namespace fedsched::kubernetes
