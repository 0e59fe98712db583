#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fedsched {

/// Throws InputError unless `path` is a file that can be read.
void check_readable(const std::filesystem::path& path);
/// A whole file of at most 256 MiB. Throws InputError.
std::string read_file(const std::filesystem::path& path);

/// A file that takes its name only on `commit`. Until then, whatever had that name stays as it was, and a
/// pending file that is destroyed leaves nothing behind.
class PendingFile {
 public:
  /// Makes missing folders. Throws InputError when nothing can be written there.
  explicit PendingFile(std::filesystem::path path);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  /// Unbuffered. Throws std::system_error, on a full disk for example.
  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  /// Empty once committed, and for a device or pipe, which is written directly.
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

/// Replaces a file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether both exist and are one file, under whatever names.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// The running program's own file.
std::filesystem::path own_executable();

}  // namespace fedsched
