#pragma once

#include "common/model/rules.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

/// ActiveRules are the rules that a live federation keeps: those of its federation file, or those that
/// `fedsched reload` has loaded since. Only the daemon's loop thread may call it.
class ActiveRules {
 public:
  /// `written` is when the file with the `configured` rules was last written. Uses the stored replacement if
  /// that was made after then, and for the same rules, and otherwise deletes it. The database must outlive
  /// this object.
  ActiveRules(Database& database, Rules configured, Time written);

  [[nodiscard]] const Rules& get() const { return rules_; }
  /// Whether they differ from the file's.
  [[nodiscard]] bool are_reloaded() const { return rules_ != configured_; }
  void replace(Time now, Rules rules);

 private:
  Database& database_;
  Rules configured_;
  Rules rules_;
};

}  // namespace fedsched
