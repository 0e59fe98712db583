// `fedsched backup` copies the global agent's job store, also while the agent runs.
#include <fmt/format.h>
#include <sys/stat.h>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/options.hpp"
#include "common/base/files.hpp"
#include "global/daemon/job_store.hpp"

namespace fedsched {
namespace {

struct BackupRequest {
  std::filesystem::path state;
  std::filesystem::path out;
};

void back_up(const BackupRequest& request) {
  namespace fs = std::filesystem;
  const fs::path store = state_folder(request.state).store();
  check_readable(store);
  refuse_overwriting(store, request.out);
  if (fs::exists(request.out) && !fs::is_regular_file(request.out))
    throw InputError(request.out.string() + ": this is no file; choose another --out");
  ::umask(S_IRWXG | S_IRWXO);  // jobs may hold secrets
  const fs::path draft = request.out.string() + "." + random_word();
  write_file(draft, "");
  try {
    copy_store(store, kJobSchema, draft);
    rename_durably(draft, request.out);
  } catch (const std::exception&) {
    fs::remove(draft);
    throw;
  }
  fmt::print(stderr, "Wrote {}\n", request.out.string());
}

}  // namespace

CliCommand backup_command() {
  const auto request = std::make_shared<BackupRequest>();
  return {"backup",
          "Copy the job store, also while it is in use",
          "fedsched backup --out global-backup.db",
          {state_option(request->state),
           path_option("--out", "FILE", "The copy", request->out, Occurs::kRequired)},
          [request](const Arguments& /*arguments*/) { back_up(*request); },
          {}};
}

}  // namespace fedsched
