#pragma once

#include <filesystem>
#include <functional>

namespace fedsched {

/// A SyncSpy sees every `fsync` that its thread makes while it lives, and can make the call fail. The test
/// program defines `fsync` itself for this.
class SyncSpy {
 public:
  /// Gets the file's or folder's current path. Returns the `errno` to fail with, or 0 to let the sync happen.
  using Hook = std::function<int(const std::filesystem::path&)>;

  explicit SyncSpy(Hook hook);
  ~SyncSpy();
  SyncSpy(const SyncSpy&) = delete;
  SyncSpy& operator=(const SyncSpy&) = delete;
};

}  // namespace fedsched
