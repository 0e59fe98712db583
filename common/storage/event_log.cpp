#include "common/storage/event_log.hpp"

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace fedsched {

struct EventLog::State {
  spdlog::logger logger{"fedsched"};
};

EventLog::EventLog(const std::filesystem::path& file, std::size_t older_files)
    : state_(std::make_shared<State>()) {
  constexpr std::size_t kLargest = std::size_t{64} << 20;
  spdlog::logger& logger = state_->logger;
  logger.sinks() = {
      std::make_shared<spdlog::sinks::stderr_sink_mt>(),
      std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file.string(), kLargest, older_files)};
  logger.sinks().front()->set_level(spdlog::level::warn);
  logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ","level":"%l",%v)", spdlog::pattern_time_type::utc);
  logger.set_error_handler([](const std::string& /*problem*/) {});
}

void EventLog::write(const std::vector<LogEvent>& events) const {
  for (const LogEvent& event : events) {
    nlohmann::ordered_json line = {{"event", event.name}};
    for (const auto& field : event.fields)
      std::visit([&](const auto& value) { line[field.first] = value; }, field.second);
    const std::string text = line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    state_->logger.log(event.level == LogEvent::Level::kInfo ? spdlog::level::info : spdlog::level::warn,
                       std::string_view(text).substr(1));
  }
  if (!events.empty()) state_->logger.flush();
}

}  // namespace fedsched
