#include "local/executors/process/cgroup.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "local/executors/process/proc.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAgentsGroup = "agents";

bool set(const fs::path& file, const std::string& value) {
  const Descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  return out && ::write(out.get(), value.data(), value.size()) == std::ssize(value);
}

bool has_controllers(const fs::path& group) {
  const std::vector<std::string> controllers = split(read_small(group / "cgroup.controllers"), " \n");
  return std::ranges::count(controllers, "cpu") > 0 && std::ranges::count(controllers, "memory") > 0;
}

}  // namespace

fs::path delegated_cgroup() {
  const std::string own(trim(read_small("/proc/self/cgroup")));
  if (!own.starts_with("0::/")) return {};
  fs::path group = "/sys/fs/cgroup" + own.substr(3);
  // systemd cannot start a service again in a group whose controllers are enabled for its children. A scope
  // is never started again.
  if (group.filename() == kAgentsGroup) {
    group = group.parent_path();
  } else if (group.extension() != ".scope") {
    return {};
  }
  const auto is_marked = [&](const char* attribute) {
    return ::getxattr(group.c_str(), attribute, nullptr, 0) > 0;
  };
  const bool ours =
      (is_marked("user.delegate") || is_marked("trusted.delegate")) && ::access(group.c_str(), W_OK) == 0;
  return ours && has_controllers(group) ? group : fs::path();
}

void prepare_cgroup(const fs::path& group) {
  const auto refuse = [&](const std::string& why) {
    return InputError(printable(group.string()) + ": " + why +
                      "; name a delegated control group of version 2, or `--cgroup none`");
  };
  if (!has_controllers(group)) throw refuse("it lacks the controllers cpu and memory");
  ::mkdir((group / kAgentsGroup).c_str(), S_IRWXU);
  for (int round = 0; round < 5; ++round) {  // another agent may just be starting in it
    for (const std::string& process : split(read_small(group / "cgroup.procs"), "\n"))
      set(group / kAgentsGroup / "cgroup.procs", process);
    if (set(group / "cgroup.subtree_control", "+cpu +memory")) return;
  }
  throw refuse("cannot enable its controllers (" + std::generic_category().message(errno) + ")");
}

RunCgroup::RunCgroup(fs::path path, const Resources& demand) : path_(std::move(path)) {
  constexpr std::int64_t kPeriod = 100'000;
  constexpr std::int64_t kLeastQuota = 1000;
  if (path_.empty()) return;
  const bool limited =
      (::mkdir(path_.c_str(), S_IRWXU) == 0 || errno == EEXIST) &&
      (demand.cpu == 0 ||
       set(path_ / "cpu.max", std::to_string(std::max(demand.cpu * (kPeriod / kCore), kLeastQuota)) + " " +
                                  std::to_string(kPeriod))) &&
      (demand.memory == 0 || set(path_ / "memory.max", std::to_string(demand.memory)));
  if (!limited) throw std::system_error(errno, std::generic_category(), "cannot set its limits");
  if (demand.memory > 0) set(path_ / "memory.swap.max", "0");  // a kernel without swap has no such file
}

RunCgroup::~RunCgroup() {
  if (!path_.empty()) ::rmdir(path_.c_str());
}

bool RunCgroup::enter() const { return path_.empty() || set(path_ / "cgroup.procs", "0"); }

bool RunCgroup::ran_out_of_memory() const {
  return !path_.empty() && number_after(read_small(path_ / "memory.events"), "oom_kill ") > 0;
}

}  // namespace fedsched
