#include "global/daemon/last_id_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <string>

#include "common/base/files.hpp"
#include "common/model/pieces.hpp"

namespace fedsched {

LastIdFile::LastIdFile(const std::filesystem::path& file)
    : file_(checked(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR),
                    "cannot write " + file.string())) {
  const std::string text = read_file(file);
  std::from_chars(text.data(), text.data() + text.size(), id_);
  if (is_piece(id_)) id_ = 0;  // no job has such an id
}

void LastIdFile::raise_to(JobId id) {
  if (id <= id_) return;
  id_ = id;
  const std::string text = std::to_string(id) + "\n";
  // If the disk is full, the store has the id all the same.
  [[maybe_unused]] const ssize_t written = ::pwrite(file_.get(), text.data(), text.size(), 0);
}

}  // namespace fedsched
