// These functions read and write whole files, so that neither a crash nor a power cut leaves half of one.
//
// "Durable" means on the disk when the call returns: a file's content is synced before the file gets its
// name, and its folder afterwards. A failed sync throws std::system_error, unless the file system or device
// cannot sync at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace fedsched {

/// Throws InputError unless `path` is a file that can be read.
void check_readable(const std::filesystem::path& path);
/// Reads a whole file of at most 256 MiB. Throws InputError.
std::string read_file(const std::filesystem::path& path);

/// Makes the creations, renames and deletions in a folder durable. An empty path is the current folder.
void sync_folder(const std::filesystem::path& folder);
/// Durably creates a folder and its missing parents. Returns the error if one cannot be created.
[[nodiscard]] std::error_code create_folders(const std::filesystem::path& folder);
/// Durably renames a finished file within its folder, replacing whatever has the name `path`.
void rename_durably(const std::filesystem::path& draft, const std::filesystem::path& path);
/// Durably gives a finished file the second name `path`. Returns false, and replaces nothing, if that name is
/// taken.
bool link_durably(const std::filesystem::path& draft, const std::filesystem::path& path);

enum class Durability : std::uint8_t {
  kDurable,
  /// The file is not synced, so a power cut may leave it old or empty. This suits a file that a daemon's loop
  /// rewrites, or that means nothing after a reboot.
  kVolatile
};

/// A PendingFile is written as a hidden draft, and takes its name only on `commit`. Until then, whatever had
/// that name stays as it was, and a pending file that is destroyed leaves nothing behind.
class PendingFile {
 public:
  /// Makes missing folders. Throws InputError when nothing can be written there.
  explicit PendingFile(std::filesystem::path path, Durability durability = Durability::kDurable);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  /// Writes without a buffer. Throws std::system_error, on a full disk for example.
  void write(std::string_view bytes);
  /// Throws std::system_error. The old file is then still in place, unless only the folder's sync failed.
  void commit();

 private:
  std::filesystem::path path_;
  Durability durability_;
  /// Empty once committed, and for a device or pipe, which is written directly.
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

/// Replaces a file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                Durability durability = Durability::kDurable);

/// Whether both paths exist and are one file, under whatever names.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// The running program's own file.
std::filesystem::path own_executable();

}  // namespace fedsched
