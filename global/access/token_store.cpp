#include "global/access/token_store.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/sha.h>

#include "common/base/clock.hpp"
#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/model/rules.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kHashDigits = std::size_t{2} * SHA256_DIGEST_LENGTH;

/// A token has 256 random bits, so its hash needs no salt.
std::string hash_of(const std::string& token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// A file that is missing or damaged admits nobody.
std::optional<Caller> read_caller(const std::filesystem::path& file) {
  try {
    const auto stored = nlohmann::json::parse(read_file(file));
    return Caller{stored.at("name"), parse_role(stored.at("role")), stored.at("queues"),
                  stored.at("created")};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void check_caller(const Caller& caller) {
  constexpr std::size_t kLongestName = 100;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-' || c == '@' || c == '+';
  };
  if (caller.name.empty() || caller.name.size() > kLongestName || !std::ranges::all_of(caller.name, is_plain))
    throw InputError(fmt::format("{} is no name for a token; use up to {} letters, digits and . _ - @ +",
                                 quote(caller.name), kLongestName));
  if (caller.name == first_admin().name && caller.role != Role::kAdmin)
    throw InputError("the name admin is the first admin's; choose another for this role");
  if (caller.role == Role::kAdmin && !caller.queues.empty())
    throw InputError("an admin has all queues; leave them out, or choose the role user");
  for (const std::string& queue : caller.queues) {
    if (queue.empty() || queue.size() > kMaxNameBytes)
      throw InputError(quote(queue) + " is no name of a queue");
  }
}

}  // namespace

Role parse_role(const std::string& text) {
  const auto* const found = std::ranges::find(kRoleNames, text);
  if (found == kRoleNames.end())
    throw InputError(
        unknown_word("role", text.substr(0, kMaxNameBytes), {kRoleNames.begin(), kRoleNames.end()}));
  return static_cast<Role>(found - kRoleNames.begin());
}

std::string TokenStore::create(Caller& caller) {
  check_caller(caller);
  const std::scoped_lock lock(changing_);
  if (std::ranges::count(list(), caller.name, &Caller::name) > 0)
    throw InputError(fmt::format("there is a token named {} already; revoke it, or choose another name",
                                 quote(caller.name)));
  if (caller.role == Role::kUser && caller.queues.empty()) caller.queues = {kDefaultQueue};
  caller.created = AgentClock().now();
  const std::string token = random_word() + random_word();
  const nlohmann::json stored = {{"name", caller.name},
                                 {"role", name_of(caller.role)},
                                 {"queues", caller.queues},
                                 {"created", caller.created}};
  write_file(folder_ / hash_of(token),
             stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  return token;
}

bool TokenStore::revoke(const std::string& name) {
  const std::scoped_lock lock(changing_);
  bool found = false;
  for (const auto& [file, caller] : files()) found |= caller.name == name && std::filesystem::remove(file);
  if (found) sync_folder(folder_);
  return found;
}

std::optional<Caller> TokenStore::find(const std::string& token) const {
  return read_caller(folder_ / hash_of(token));
}

std::vector<Caller> TokenStore::list() const {
  std::vector<Caller> callers;
  for (auto& [file, caller] : files()) callers.push_back(std::move(caller));
  std::ranges::sort(callers, {}, &Caller::name);
  return callers;
}

std::vector<std::pair<std::filesystem::path, Caller>> TokenStore::files() const {
  std::vector<std::pair<std::filesystem::path, Caller>> found;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(folder_, absent)) {
    if (file.path().filename().string().size() != kHashDigits) continue;
    if (std::optional<Caller> caller = read_caller(file)) found.emplace_back(file, std::move(*caller));
  }
  return found;
}

}  // namespace fedsched
