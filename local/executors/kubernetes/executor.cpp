#include "local/executors/kubernetes/executor.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/storage/state_folder.hpp"
#include "local/executors/kubernetes/node_metrics.hpp"
#include "local/executors/kubernetes/pod_runs.hpp"
#include "local/executors/process/proc.hpp"
#include "transport/kubernetes/watch.hpp"

namespace fedsched::kubernetes {
namespace {

namespace fs = std::filesystem;

class PodExecutor final : public Executor {
 public:
  PodExecutor(PodSettings settings, const Connection& connection, const fs::path& folder,
              const AgentClock& clock, const ProcessOptions& options)
      : settings_(std::move(settings)),
        location_(fmt::format("namespace {} of {}", connection.kube_namespace, connection.server.url)),
        keep_logs_(options.keep_logs),
        lease_file_(folder / "lease"),
        lease_(std::strtoll(read_small(lease_file_).c_str(), nullptr, 10)),
        folder_(folder / "runs"),
        api_(connection, clock),
        inventory_(settings_.kubernetes),
        logs_(api_, folder_, options.log_limit),
        runs_(api_, inventory_, logs_, settings_),
        metrics_(api_),
        nodes_(api_, "/api/v1/nodes",
               {[this](const Document& node) {
                  inventory_.put_node(api_.now(), node.text_at({"metadata", "uid"}), read_node(node));
                },
                [this](const std::string& uid) { inventory_.remove_node(uid); }},
               events_),
        pods_(api_, "/api/v1/pods",
              {[this](const Document& pod) { runs_.put(pod); },
               [this](const std::string& uid) { runs_.remove(uid); }},
              events_) {}

  /// Returns why the cluster cannot be used; empty if it can. An agent that `may_have_jobs` waits only
  /// briefly.
  std::string await_lists(bool may_have_jobs, const std::function<bool()>& should_stop) {
    const Time start = api_.now();
    while (!has_listed()) {
      const Time waited = api_.now() - start;
      if (should_stop()) throw Interrupted();
      if (waited > 2 * kSecond && !outage().empty()) return outage();
      if (waited > 2 * kSecond && may_have_jobs) return "it is slow to answer";
      pump_watches();
      await_replies();
    }
    return may_have_jobs ? "" : try_creating();
  }

  [[nodiscard]] const char* name() const override { return "kubernetes"; }
  [[nodiscard]] std::string location() const override { return location_; }
  [[nodiscard]] std::string site() const override { return inventory_.site(); }
  [[nodiscard]] Capabilities capabilities() const override {
    return {true, !settings_.kubernetes.image.empty(), false};
  }

  void start(const RunRequest& request) override { runs_.start(request); }
  void stop(const RunRequest& request) override { runs_.stop(request); }
  // The lease is by the wall clock, since the agent may come back on another machine. A renewal that a power
  // cut loses only makes it lapse sooner.
  void renew_lease(Time until) override {
    write_file(lease_file_, std::to_string(lease_ = until), Durability::kVolatile);
  }

  std::vector<RunEnd> collect(Time now) override {
    api_.poll();
    if (now >= next_review_) {
      next_review_ = now + (kSecond / 2);
      if (has_listed() && outage().empty()) runs_.review();
      unschedulable_ = has_listed() ? inventory_.describe_unschedulable() : "";
    }
    return runs_.collect();
  }

  ClusterChanges changes(Time now) override {
    inventory_.set_closed(!has_listed() || !outage().empty() || !runs_.blocker().empty());
    ClusterChanges result = has_listed() ? inventory_.changes(now) : ClusterChanges();
    runs_.changes(result);
    result.events = std::exchange(events_, {});
    result.trouble = first_of({outage(), runs_.blocker(), runs_.problem(), unschedulable_});
    result.unmeasured = metrics_.problem();
    return result;
  }

  void end_round() override {
    if (api_.now() >= lease_) runs_.lapse();
    pump_watches();
    if (!has_listed()) return;
    runs_.act();
    // While the server is away, a log would only use up its tries.
    if (outage().empty()) logs_.pump();
    metrics_.pump();
  }

  [[nodiscard]] Time wake_time() const override {
    Time time = std::min({api_.wake_time(), next_review_, lease_ > api_.now() ? lease_ : kNever});
    if (api_.ready()) time = std::min({time, nodes_.wake_time(), pods_.wake_time()});
    if (api_.ready() && has_listed())
      time = std::min({time, runs_.wake_time(), outage().empty() ? logs_.wake_time() : kNever});
    return runs_.has_ended_runs() ? 0 : time;
  }
  [[nodiscard]] int descriptor() const override { return api_.descriptor(); }

  void measure(Time now, Monitor& monitor) override { inventory_.measure(now, metrics_.readings(), monitor); }

  [[nodiscard]] std::string blocked_reason(const Attempt& attempt) const override {
    return first_of({outage(), runs_.blocked_reason(attempt)});
  }

  void fetch_logs(const Attempt& attempt) override {
    if (logs_.is_stale(attempt)) runs_.copy_running_logs(attempt);
  }
  [[nodiscard]] bool is_fetching_logs(const Attempt& attempt) const override {
    return logs_.is_copying(attempt);
  }
  [[nodiscard]] LogPage logs(const Attempt& attempt, std::int64_t skip) const override {
    return folder_.logs(attempt, skip);
  }
  [[nodiscard]] std::string read_log(const Attempt& attempt, const std::string& stream,
                                     std::int64_t offset) const override {
    return folder_.read_log(attempt, stream, offset);
  }
  void delete_old_logs(const std::function<bool(const Attempt&)>& in_use) override {
    folder_.delete_old_logs(keep_logs_, in_use);
  }

 private:
  static std::string first_of(std::initializer_list<std::string> texts) {
    const auto* const found = std::ranges::find_if_not(texts, &std::string::empty);
    return found != texts.end() ? *found : "";
  }

  [[nodiscard]] bool has_listed() const { return nodes_.has_listed() && pods_.has_listed(); }
  [[nodiscard]] std::string outage() const {
    return first_of({api_.problem(), pods_.problem(), nodes_.problem()});
  }

  void await_replies() {
    pollfd socket{api_.descriptor(), POLLIN, 0};
    ::poll(&socket, 1, 5);
    api_.poll();
  }

  /// Creates a pod as a dry run, to find a misspelt namespace or a missing right. One namespace that works is
  /// enough, since a team need not be in every cluster.
  std::string try_creating() {
    std::string problem;
    for (const std::string& kube_namespace : settings_.kubernetes.namespaces) {
      std::optional<ClientResponse> answer;
      api_.send(
          {"POST", path_of(kube_namespace, "pods") + "?dryRun=All",
           R"({"metadata":{"name":"fedsched-trial"},"spec":{"containers":[{"name":"main","image":"none"}]}})"},
          [&](ClientResponse reply) { answer = std::move(reply); });
      while (!answer) await_replies();
      if (!denies_all_pods(*answer)) return {};
      if (problem.empty()) problem = describe_failure(*answer);
    }
    return problem;
  }

  void pump_watches() {
    nodes_.pump();
    pods_.pump();
  }

  PodSettings settings_;
  std::string location_;
  Time keep_logs_;
  fs::path lease_file_;
  Time lease_;
  RunFolder folder_;
  std::vector<LogEvent> events_;
  Api api_;
  Inventory inventory_;
  PodLogs logs_;
  PodRuns runs_;
  NodeMetrics metrics_;
  Watch nodes_;
  Watch pods_;
  Time next_review_ = 0;
  std::string unschedulable_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Cluster& cluster, const fs::path& folder,
                                        const AgentClock& clock, const ProcessOptions& options,
                                        const std::function<bool()>& should_stop) {
  const fs::path owner_file = folder / "owner";
  const bool has_run = fs::exists(owner_file);
  PodSettings settings{cluster.name, cluster.kubernetes.value_or(KubernetesCluster()),
                       has_run ? load_or_create_secret(owner_file, {}) : random_word()};
  try {
    const Connection connection = find_connection(settings.kubernetes);
    std::vector<std::string>& served = settings.kubernetes.namespaces;
    std::erase(served, connection.kube_namespace);
    served.insert(served.begin(), settings.kubernetes.kube_namespace = connection.kube_namespace);
    auto executor = std::make_unique<PodExecutor>(settings, connection, folder, clock, options);
    if (const std::string problem = executor->await_lists(has_run, should_stop); !problem.empty() && !has_run)
      throw InputError(fmt::format("{} ({})", printable(problem), printable(executor->location())));
    load_or_create_secret(owner_file, settings.owner);
    return executor;
  } catch (const InputError& problem) {
    throw InputError(fmt::format("cluster {}: {}", quote(cluster.name), problem.what()));
  }
}

}  // namespace fedsched::kubernetes
