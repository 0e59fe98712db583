#include "common/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <fstream>
#include <system_error>
#include <vector>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

/// These names stand for something that is already open, perhaps for appending.
bool names_a_stream(const std::string& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

fs::path draft_of(const fs::path& path, pid_t writer) {
  return path.parent_path() / fmt::format(".{}.{}.part", path.filename().string(), writer);
}

/// A process that was killed could not remove its draft.
void remove_abandoned_drafts(const fs::path& path) {
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    const std::string number = entry.path().stem().extension().string();
    pid_t writer = 0;
    if (!number.empty()) std::from_chars(number.data() + 1, number.data() + number.size(), writer);
    const bool is_draft = writer > 0 && entry.path().filename() == draft_of(path, writer).filename();
    if (is_draft && ::kill(writer, 0) != 0 && errno == ESRCH) fs::remove(entry.path(), ignored);
  }
}

/// Pipes, terminals and some file systems cannot sync. EROFS is no such case: ext4 gives it after a disk
/// error.
void sync_descriptor(int descriptor, const fs::path& path) {
  while (::fsync(descriptor) != 0) {
    const int error = errno;
    if (error == EINVAL || error == ENOTSUP || error == ENOSYS) return;
    if (error != EINTR)
      throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
  }
}

void sync_path(const fs::path& path) {
  const std::string failure = "cannot write " + path.string();
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == EACCES) {
    ::sync();  // a folder that may be written but not listed cannot be synced alone
  } else {
    sync_descriptor(checked(file.get(), failure), path);
  }
}

}  // namespace

void check_readable(const fs::path& path) {
  if (::access(path.c_str(), R_OK) != 0) {
    throw InputError(fmt::format("{}: cannot read it ({}); check the path", path.string(), last_error()));
  }
  if (fs::is_directory(path))
    throw InputError(fmt::format("{}: this is a folder; name a file in it", path.string()));
}

std::string read_file(const fs::path& path) {
  constexpr std::size_t kLargest = std::size_t{256} << 20;
  check_readable(path);
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > kLargest) throw InputError(path.string() + ": larger than 256 MiB; check the path");
  }
  if (!file.eof()) throw InputError(fmt::format("{}: cannot read it ({})", path.string(), last_error()));
  return bytes;
}

void sync_folder(const fs::path& folder) { sync_path(folder.empty() ? "." : folder); }

std::error_code create_folders(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> missing;
  for (fs::path each = folder; each.has_relative_path() && !fs::exists(each, error);
       each = each.parent_path())
    missing.push_back(each);
  fs::create_directories(folder, error);
  if (error) return error;
  for (const fs::path& created : missing) sync_folder(created.parent_path());
  return {};
}

void rename_durably(const fs::path& draft, const fs::path& path) {
  sync_path(draft);
  fs::rename(draft, path);
  sync_folder(path.parent_path());
}

bool link_durably(const fs::path& draft, const fs::path& path) {
  sync_path(draft);
  std::error_code error;
  fs::create_hard_link(draft, path, error);
  if (error && error != std::errc::file_exists)
    throw std::system_error(error, "cannot write " + path.string());
  sync_folder(path.parent_path());  // whoever took the name may not have got this far
  return !error;
}

PendingFile::PendingFile(fs::path path, Durability durability)
    : path_(std::move(path)), durability_(durability) {
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("{}: cannot write it ({}); choose another place", path_.string(), why));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (fs::is_directory(status) || !path_.has_filename()) throw refuse("it is a folder");
  if (fs::is_other(status) || names_a_stream(path_)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    if (fs::exists(status)) path_ = fs::canonical(path_);  // write through a link, not over it
    if (path_.has_parent_path()) {
      error = create_folders(path_.parent_path());
      if (error) throw refuse(error.message());
    }
    remove_abandoned_drafts(path_);
    draft_ = draft_of(path_, ::getpid());
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
  }
  if (descriptor_ < 0) throw refuse(last_error());
}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
    }
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void PendingFile::commit() {
  const bool durable = durability_ == Durability::kDurable;
  if (durable) sync_descriptor(descriptor_, path_);
  const int closed = ::close(descriptor_);
  descriptor_ = -1;
  if (closed != 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  if (draft_.empty()) return;
  fs::rename(draft_, path_);
  draft_.clear();
  if (durable) sync_folder(path_.parent_path());
}

void write_file(const fs::path& path, std::string_view bytes, Durability durability) {
  PendingFile file(path, durability);
  file.write(bytes);
  file.commit();
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

}  // namespace fedsched
