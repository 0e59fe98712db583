#include "common/storage/state_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <array>
#include <memory>
#include <tuple>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

std::string file_name(const std::string& cluster) {
  constexpr std::size_t kLongest = 200;
  std::string safe = percent_encoded(cluster);
  if (safe.size() > kLongest)
    throw InputError("the name of cluster " + quote(cluster) + " is too long for a file's; shorten it");
  return safe;
}

fs::path lock_file(const StateFolder& state, const std::string& agent) {
  return state.root() / "locks" / agent;
}

struct flock whole_file() {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  return lock;
}

}  // namespace

StateFolder::StateFolder(const Path& root) : root_(fs::weakly_canonical(fs::absolute(root))) {
  if (!root_.has_filename()) root_ = root_.parent_path();
}

void StateFolder::create() const {
  std::ignore = create_folders(root_.parent_path());  // a failure is reported below
  for (const Path& folder : {root_, root_ / "keys", allowed_keys(), tokens(), root_ / "logs", root_ / "locks",
                             root_ / "clusters"}) {
    if (::mkdir(folder.c_str(), S_IRWXU) == 0) {
      sync_folder(folder.parent_path());
    } else if (errno != EEXIST) {
      throw InputError(fmt::format("{}: cannot make this folder ({}); choose another --state",
                                   printable(folder.string()), std::generic_category().message(errno)));
    }
  }
}

fs::path StateFolder::cluster(const std::string& name) const { return root_ / "clusters" / file_name(name); }
fs::path StateFolder::allowed_key(const std::string& cluster) const {
  return allowed_keys() / file_name(cluster);
}
std::string StateFolder::local_agent(const std::string& cluster) { return "local-" + file_name(cluster); }

bool StateFolder::runs(const std::string& agent) const {
  const Descriptor file(::open(lock_file(*this, agent).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file();
  return file && ::fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::string StateFolder::own_endpoint() const {
  return fmt::format("ipc://@fedsched-{:x}", stable_hash(root_.string()));
}

// The lock is the process's, so a child that is being started when it dies does not keep it.
AgentLock::AgentLock(const StateFolder& state, const std::string& agent) {
  const fs::path path = lock_file(state, agent);
  const fs::path pid_file = state.root() / (agent + ".pid");
  lock_ = Descriptor(checked(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR),
                             "cannot open " + path.string()));
  struct flock lock = whole_file();
  if (::fcntl(lock_.get(), F_SETLK, &lock) != 0) {
    ::fcntl(lock_.get(), F_GETLK, &lock);
    throw InputError(fmt::format(
        "{}: `{}` already runs on this state folder, as process {}; stop it, or choose another --state",
        printable(state.root().string()), agent, lock.l_pid));
  }
  write_file(pid_file, fmt::format("{}\n", ::getpid()), Durability::kVolatile);
  pid_file_ = pid_file;
}

AgentLock::~AgentLock() { ::unlink(pid_file_.c_str()); }

bool holds_key(const std::filesystem::path& file, const std::string& key) {
  try {
    return !file.filename().string().starts_with('.') && trim(read_file(file)) == key;
  } catch (const InputError&) {
    return false;
  }
}

StateFolder::Path StateFolder::file_allowing(const std::string& key) const {
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(allowed_keys(), ignored)) {
    if (holds_key(file.path(), key)) return file.path();
  }
  return {};
}

std::string random_word() {
  std::array<std::uint64_t, 2> bits{};
  checked(::getrandom(bits.data(), sizeof bits, 0), "cannot get random numbers");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

std::string load_or_create_secret(const fs::path& file, const std::string& fresh) {
  if (!fs::exists(file)) {
    // Linking makes the file appear whole, and lets the first of two processes win.
    const fs::path draft = file.string() + "." + random_word();
    const std::string failure = "cannot write " + file.string();
    const Descriptor out(
        checked(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR), failure));
    const std::unique_ptr<const char, void (*)(const char*)> remove_draft(
        draft.c_str(), [](const char* name) { ::unlink(name); });
    const std::string line = fresh + "\n";
    if (checked(::write(out.get(), line.data(), line.size()), failure) != std::ssize(line))
      throw std::system_error(ENOSPC, std::generic_category(), failure);
    link_durably(draft, file);
  }
  if ((fs::status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none)
    throw InputError(
        fmt::format("{0}: others can read this secret; run `chmod 600 {0}`, or delete it for a new one",
                    shell_word(file.string())));
  std::string secret(trim(read_file(file)));
  if (secret.empty()) throw InputError(file.string() + ": it is empty; delete it for a new one");
  return secret;
}

}  // namespace fedsched
