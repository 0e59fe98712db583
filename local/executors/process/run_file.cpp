#include "local/executors/process/run_file.hpp"

#include <fcntl.h>

#include "common/base/descriptor.hpp"
#include "common/base/files.hpp"
#include "local/executors/process/proc.hpp"
#include "transport/codec/live_wire.hpp"

namespace fedsched {

template <>
inline constexpr auto kWireFields<ProcessRequest> = std::tuple{
    WireField{"command", &ProcessRequest::command},     WireField{"env", &ProcessRequest::env},
    WireField{"directory", &ProcessRequest::directory}, WireField{"time_limit", &ProcessRequest::time_limit},
    WireField{"log_limit", &ProcessRequest::log_limit}, WireField{"lease", &ProcessRequest::lease},
    WireField{"cgroup", &ProcessRequest::cgroup},       WireField{"demand", &ProcessRequest::demand}};

template <>
inline constexpr auto kWireFields<RunStatus> =
    std::tuple{WireField{"supervisor", &RunStatus::supervisor}, WireField{"result", &RunStatus::result}};

namespace {

namespace fs = std::filesystem;

/// One sector, which a disk writes whole. Its first byte is the length of the packed status.
constexpr std::size_t kStatusBytes = 512;

void write_at_start(const fs::path& file, int flags, const std::string& bytes) {
  const std::string failure = "cannot write " + file.string();
  const Descriptor out(
      checked(::open(file.c_str(), O_WRONLY | O_CLOEXEC | flags, S_IRUSR | S_IWUSR), failure));
  if (checked(::write(out.get(), bytes.data(), bytes.size()), failure) != std::ssize(bytes))
    throw std::system_error(ENOSPC, std::generic_category(), failure);
}

const std::string& boot_id() {
  static const std::string id = read_small("/proc/sys/kernel/random/boot_id");
  return id;
}

}  // namespace

void write_request(const fs::path& file, const ProcessRequest& request) {
  write_at_start(file, O_CREAT | O_TRUNC, std::string(kStatusBytes, '\0') + pack(request));
}

ProcessRequest read_request(const fs::path& file) {
  return unpack<ProcessRequest>(read_file(file).substr(kStatusBytes));
}

void write_status(const fs::path& file, RunStatus status) {
  constexpr std::size_t kLongestText = 160;
  if (status.result) status.result->text = status.result->text.substr(0, kLongestText);
  const std::string bytes = pack(status);
  write_at_start(file, O_DSYNC, static_cast<char>(bytes.size()) + bytes);
}

void record_start(const fs::path& file, pid_t supervisor) {
  write_status(file, {supervisor, std::nullopt});
  // The agent made the file and the attempt's folder without a sync, to keep its loop quick.
  sync_folder(file.parent_path());
  sync_folder(file.parent_path().parent_path());
}

RunStatus read_status(const fs::path& file) {
  const Descriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!in && errno == ENOENT) return {};
  std::string block(kStatusBytes, '\0');
  checked(::read(checked(in.get(), "cannot open " + file.string()), block.data(), block.size()),
          "cannot read " + file.string());
  return block[0] == 0 ? RunStatus()
                       : unpack<RunStatus>(block.substr(1, static_cast<unsigned char>(block[0])));
}

void write_lease(const fs::path& file, Time until) {
  write_file(file, boot_id() + std::to_string(until), Durability::kVolatile);
}

Time read_lease(const fs::path& file) {
  const std::string text = read_small(file);
  return text.starts_with(boot_id()) ? std::strtoll(text.c_str() + boot_id().size(), nullptr, 10) : 0;
}

}  // namespace fedsched
