#include "local/executors/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/base/descriptor.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

/// The numbers in a name such as "1.2.3", if there are exactly `count`; otherwise none.
std::vector<std::uint64_t> numbers_in(const std::string& name, std::size_t count) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& part : split(name, ".")) {
    if (std::from_chars(part.data(), part.data() + part.size(), numbers.emplace_back()).ptr !=
        part.data() + part.size())
      return {};
  }
  return numbers.size() == count ? numbers : std::vector<std::uint64_t>();
}

std::optional<RunId> run_named(const Attempt& attempt, const std::string& stream) {
  std::vector<std::uint64_t> numbers = numbers_in(stream, 3);
  if (numbers.empty()) numbers = numbers_in(stream, 4);
  if (numbers.empty()) return std::nullopt;
  return RunId{attempt, static_cast<TaskIndex>(numbers[0]), static_cast<std::int32_t>(numbers[1]),
               static_cast<std::int32_t>(numbers[2])};
}

}  // namespace

fs::path RunFolder::of(const Attempt& attempt) const {
  return root_ / fmt::format("{}.{}", attempt.job, attempt.number);
}

fs::path RunFolder::file(const RunId& run, const char* extension) const {
  return of(run.attempt) / fmt::format("{}.{}.{}{}", run.task, run.instance, run.tries, extension);
}

LogPage RunFolder::logs(const Attempt& attempt, std::int64_t skip) const {
  std::vector<LogStream> streams;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(of(attempt), absent)) {
    if (entry.path().extension() != ".log") continue;
    if (const auto run = run_named(attempt, entry.path().stem()))
      streams.push_back({entry.path().stem(), *run, 0});
  }
  std::ranges::sort(streams, {}, [](const LogStream& stream) { return std::tie(stream.run, stream.name); });
  const auto skipped = std::clamp<std::int64_t>(skip, 0, std::ssize(streams));
  streams.erase(streams.begin(), streams.begin() + skipped);
  streams.resize(std::min<std::size_t>(streams.size(), kLogPage));
  for (LogStream& stream : streams)
    stream.bytes = std::max<std::int64_t>(
        static_cast<std::int64_t>(fs::file_size(of(attempt) / (stream.name + ".log"), absent)), 0);
  return {std::move(streams), skipped};
}

std::string RunFolder::read_log(const Attempt& attempt, const std::string& stream,
                                std::int64_t offset) const {
  constexpr std::size_t kChunk = std::size_t{256} << 10;
  if (!run_named(attempt, stream)) return {};
  const Descriptor in(
      ::open((of(attempt) / (stream + ".log")).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  std::string bytes(kChunk, '\0');
  bytes.resize(
      static_cast<std::size_t>(std::max<ssize_t>(::pread(in.get(), bytes.data(), bytes.size(), offset), 0)));
  return bytes;
}

void RunFolder::delete_old_logs(Time age, const std::function<bool(const Attempt&)>& in_use) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_, ignored)) {
    const std::vector<std::uint64_t> numbers = numbers_in(entry.path().filename(), 2);
    if (numbers.empty() || in_use({numbers[0], numbers[1]})) continue;
    // A run's pipe is deleted at its end, which sets the folder's time.
    const fs::file_time_type changed = entry.last_write_time(ignored);
    if (!ignored &&
        std::chrono::duration_cast<std::chrono::microseconds>(fs::file_time_type::clock::now() - changed)
                .count() > age)
      fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace fedsched
