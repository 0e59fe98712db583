#include "global/daemon/active_rules.hpp"

#include "transport/codec/live_codec.hpp"

namespace fedsched {

ActiveRules::ActiveRules(Database& database, Rules configured, Time written)
    : database_(database), configured_(std::move(configured)), rules_(configured_) {
  const std::optional<std::string> stored = database.get("rules");
  if (!stored) return;
  if (database.get("rules_given") == to_bytes(configured_) &&
      std::stoll(database.get("rules_loaded").value_or("0")) > written) {
    rules_ = from_bytes<Rules>(*stored);
  } else {
    database.change("DELETE FROM meta WHERE key = 'rules'");
  }
}

void ActiveRules::replace(Time now, Rules rules) {
  rules_ = std::move(rules);
  database_.put("rules", to_bytes(rules_));
  database_.put("rules_given", to_bytes(configured_));
  database_.put("rules_loaded", std::to_string(now));
}

}  // namespace fedsched
