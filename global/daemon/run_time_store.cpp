#include "global/daemon/run_time_store.hpp"

namespace fedsched {

void RunTimeStore::add(const PastRun& run) {
  constexpr std::int64_t kMostKept = 50'000;
  const auto& [user, name, stem, shape, estimate] = run.traits;
  database_.change(
      "INSERT INTO run_times (user, name, stem, shape, estimate, run_time) VALUES (?, ?, ?, ?, ?, ?)",
      {user, name, stem, shape, estimate, run.run_time});
  database_.change("DELETE FROM run_times WHERE number <= last_insert_rowid() - ?", {kMostKept});
}

void RunTimeStore::for_each(const std::function<void(const PastRun&)>& visit) const {
  database_.query("SELECT user, name, stem, shape, estimate, run_time FROM run_times ORDER BY number", {},
                  [&](const SqlRow& row) {
                    visit({{row.natural("user"), row.natural("name"), row.natural("stem"),
                            row.natural("shape"), row.integer("estimate")},
                           row.integer("run_time")});
                  });
}

}  // namespace fedsched
