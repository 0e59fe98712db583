#include "local/executors/process/proc.hpp"

#include <fcntl.h>

#include <array>
#include <cstdlib>
#include <map>

#include "common/base/descriptor.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

std::vector<pid_t> process_ids() {
  std::vector<pid_t> ids;
  std::error_code ignored;
  for (fs::directory_iterator entry("/proc", ignored); entry != fs::directory_iterator();
       entry.increment(ignored)) {
    if (const auto id = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
        id > 0)
      ids.push_back(id);
  }
  return ids;
}

}  // namespace

std::string read_small(const fs::path& file) {
  const Descriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; in && (size = ::read(in.get(), block.data(), block.size())) > 0;)
    text.append(block.data(), static_cast<std::size_t>(size));
  return text;
}

std::int64_t number_after(const std::string& text, const std::string& key) {
  const std::size_t found = text.find(key);
  return found != std::string::npos ? std::strtoll(text.c_str() + found + key.size(), nullptr, 10) : 0;
}

std::vector<ProcessInfo> list_processes() {
  // Positions after the name, which may hold anything.
  enum Field : std::uint8_t { kParent = 1, kSession = 3, kFirstTime = 11, kStart = 19, kResident = 21 };
  std::vector<ProcessInfo> processes;
  for (const pid_t id : process_ids()) {
    const std::string stat = read_small("/proc/" + std::to_string(id) + "/stat");
    const std::vector<std::string> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
    if (fields.size() <= kResident) continue;
    const auto number = [&](std::size_t field) { return std::strtoll(fields[field].c_str(), nullptr, 10); };
    const auto ticks = static_cast<double>(number(kFirstTime) + number(kFirstTime + 1) +
                                           number(kFirstTime + 2) + number(kFirstTime + 3));
    processes.push_back({id, static_cast<pid_t>(number(kParent)), static_cast<pid_t>(number(kSession)),
                         ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)),
                         number(kResident) * ::sysconf(_SC_PAGESIZE),
                         (number(kStart) + 1) * kSecond / ::sysconf(_SC_CLK_TCK)});
  }
  return processes;
}

std::vector<pid_t> descendants(Time started_by) {
  std::map<pid_t, std::vector<pid_t>> children;
  for (const ProcessInfo& process : list_processes()) {
    if (process.start <= started_by) children[process.parent].push_back(process.id);
  }
  std::vector<pid_t> found = std::exchange(children[::getpid()], {});
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const pid_t child : std::exchange(children[found[next]], {})) found.push_back(child);
  }
  return found;
}

std::vector<pid_t> processes_with(const std::string& variable) {
  std::vector<pid_t> ids = process_ids();
  std::erase_if(ids, [&](pid_t id) {
    return ('\0' + read_small("/proc/" + std::to_string(id) + "/environ")).find('\0' + variable + '\0') ==
           std::string::npos;
  });
  return ids;
}

}  // namespace fedsched
