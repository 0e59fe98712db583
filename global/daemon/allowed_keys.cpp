#include "global/daemon/allowed_keys.hpp"

#include <utility>

#include "common/base/text.hpp"

namespace fedsched {

bool AllowedKeys::admits(const std::string& key) {
  if (const std::filesystem::path file = state_.file_allowing(key); !file.empty()) {
    holders_[key] = {percent_decoded(file.filename().string()), file};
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
