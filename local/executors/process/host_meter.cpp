#include "local/executors/process/host_meter.hpp"

#include <utility>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "local/executors/process/proc.hpp"

namespace fedsched {
namespace {

enum UsageIndex : std::uint8_t { kCpu, kMemory, kNetIn, kNetOut, kDiskRead, kDiskWrite };

Usage read_network() {
  constexpr std::size_t kReceived = 1;
  constexpr std::size_t kSent = 9;
  Usage totals{};
  for (const std::string& line : split(read_small("/proc/net/dev"), "\n")) {
    const std::vector<std::string> fields = split(line, " :");
    if (fields.size() <= kSent || fields.front() == "lo") continue;
    totals[kNetIn] += to_number(fields[kReceived]).value_or(0);
    totals[kNetOut] += to_number(fields[kSent]).value_or(0);
  }
  return totals;
}

std::map<pid_t, Usage> read_sessions(const std::map<pid_t, NodeId>& nodes) {
  std::map<pid_t, Usage> totals;
  if (nodes.empty()) return totals;
  for (const ProcessInfo& process : list_processes()) {
    if (!nodes.contains(process.session)) continue;
    Usage& total = totals[process.session];
    const std::string io = read_small("/proc/" + std::to_string(process.id) + "/io");
    total[kCpu] += process.cpu_seconds * kCore;
    if (process.id != process.session) total[kMemory] += static_cast<double>(process.resident_bytes);
    total[kDiskRead] += static_cast<double>(number_after(io, "\nread_bytes:"));
    total[kDiskWrite] += static_cast<double>(number_after(io, "\nwrite_bytes:"));
  }
  return totals;
}

}  // namespace

void HostMeter::measure(Time now, const std::map<pid_t, NodeId>& nodes, Monitor& monitor) {
  const double seconds = to_seconds(std::max<Time>(now - std::exchange(time_, now), 1));
  const std::map<pid_t, Usage> before = std::exchange(totals_, read_sessions(nodes));
  const Usage machine_before = std::exchange(machine_, read_network());
  for (const auto& [session, total] : totals_) {
    const auto earlier = before.find(session);
    Usage figures{};
    for (const UsageIndex figure : {kCpu, kDiskRead, kDiskWrite})
      figures[figure] =
          std::max(0.0, total[figure] - (earlier != before.end() ? earlier->second[figure] : 0)) / seconds;
    for (const UsageIndex figure : {kNetIn, kNetOut})
      figures[figure] = std::max(0.0, machine_[figure] - machine_before[figure]) / seconds /
                        static_cast<double>(totals_.size());
    figures[kMemory] = total[kMemory];
    usage_.add(nodes.at(session), figures);
  }
  usage_.record(now, monitor);
}

}  // namespace fedsched
