#include "tests/common/base/sync_spy.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string>

namespace fedsched {
namespace {

SyncSpy::Hook& sync_hook() {
  thread_local SyncSpy::Hook hook;
  return hook;
}

}  // namespace

SyncSpy::SyncSpy(Hook hook) { sync_hook() = std::move(hook); }
SyncSpy::~SyncSpy() { sync_hook() = nullptr; }

}  // namespace fedsched

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's name is reserved
extern "C" int fsync(int descriptor) {
  if (const fedsched::SyncSpy::Hook& hook = fedsched::sync_hook()) {
    errno = hook(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor)));
    if (errno != 0) return -1;
  }
  return static_cast<int>(::syscall(SYS_fsync, descriptor));
}
