#include "global/daemon/allowed_keys.hpp"

#include <utility>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

bool holds_key(const std::filesystem::path& file, const std::string& key) {
  try {
    return !file.filename().string().starts_with('.') && trim(read_file(file)) == key;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

bool AllowedKeys::admits(const std::string& key) {
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(state_.allowed_keys(), ignored)) {
    if (!holds_key(file.path(), key)) continue;
    holders_[key] = {percent_decoded(file.path().filename().string()), file.path()};
    return true;
  }
  if (std::exchange(last_refused_, key) != key)
    log_.write({{LogEvent::Level::kWarning,
                 "key_refused",
                 {{"key", key},
                  {"advice", "to allow it, write it to " + (state_.allowed_keys() / "CLUSTER").string()}}}});
  return false;
}

const std::string* AllowedKeys::cluster_of(Time now, const std::string& key) {
  Holder& holder = holders_.at(key);
  if (now >= holder.recheck_at) {
    holder.recheck_at = now + kSecond;
    holder.allowed = holds_key(holder.file, key);
  }
  if (holder.allowed) keys_[holder.cluster] = key;
  return holder.allowed ? &holder.cluster : nullptr;
}

}  // namespace fedsched
