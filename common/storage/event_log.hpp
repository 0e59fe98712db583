// An EventLog is an agent's log file: a line of JSON for each event, for operators and their tools.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace fedsched {

/// A LogEvent is something that an operator may want to know.
struct LogEvent {
  enum class Level : std::uint8_t { kInfo, kWarning };
  using Value = std::variant<std::string, std::uint64_t>;
  using Fields = std::vector<std::pair<const char*, Value>>;

  Level level = Level::kInfo;
  /// Such as "job_ended". Programs may rely on these names.
  const char* name = "";
  Fields fields;
};

/// Writes events to a file that is rotated at 64 MiB, with so many older ones kept. Warnings also go to
/// standard error. Any thread may call it, and a failure to write is ignored.
class EventLog {
 public:
  explicit EventLog(const std::filesystem::path& file, std::size_t older_files = 3);

  void write(const std::vector<LogEvent>& events) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace fedsched
