#include "global/daemon/global_daemon.hpp"

#include <fmt/format.h>

#include "common/base/clock.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "global/daemon/allowed_keys.hpp"
#include "global/daemon/last_id_file.hpp"
#include "global/daemon/round_pace.hpp"
#include "global/hub/hub.hpp"
#include "transport/codec/msgpack_io.hpp"
#include "transport/zmq/secure_link.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;
using Call = RequestQueue::Call;

/// A GlobalDaemon is the loop around a LiveGlobalAgent: it owns the agent, its database and the socket to the
/// clusters. When a write fails, it rolls back and makes a new agent, so that memory never differs from what
/// is committed. Until the store can be written again, it serves only requests that read.
class GlobalDaemon {
 public:
  GlobalDaemon(const StateFolder& state, const GlobalDaemonOptions& options, const EventLog& log,
               ApiContext& api)
      : state_(state),
        options_(options),
        log_(log),
        requests_(api.requests),
        api_(api),
        database_(state.store(), kJobSchema),
        last_id_(state.last_id()),
        keys_(state, log),
        link_(endpoints(state, options), keep_key_pair(state.secret_key("global")),
              [this](const std::string& key) { return keys_.admits(key); }) {
    rebuild_agent();
    database_.commit();
    if (const JobId stored = agent_->store().last_id(); stored < last_id_.id())
      log_.write({{LogEvent::Level::kWarning,
                   "jobs_forgotten",
                   {{"first", stored + 1},
                    {"last", last_id_.id()},
                    {"reason", "the store was restored or deleted"}}}});
  }

  [[nodiscard]] const std::vector<std::string>& endpoints() const { return link_.endpoints(); }

  /// Waits for something to happen, and handles all that has. Reads are answered at once, and changes share
  /// one commit.
  void run_once() {
    if (pace_.is_deferring()) {
      requests_.wait(pace_.next_round() - clock_.now());
    } else {
      link_.wait(failure_ ? kSecond : agent_->wake_time() - clock_.now(), requests_.descriptor());
    }
    std::vector<Call> changes;
    for (Call& call : requests_.take()) {
      if (call.kind != Call::Kind::kRead) {
        changes.push_back(std::move(call));
      } else if (execute(call)) {
        call.done.set_value();
      }
    }
    try {
      if (failure_) probe_store(!changes.empty());
      if (!failure_) commit_changes(changes);
    } catch (const StoreError& problem) {
      enter_read_only(problem);
    }
    if (!failure_) return;
    while (link_.receive()) {
    }
    const Rejection rejection = rejection_for(*failure_);
    for (Call& call : changes) refuse(call, rejection);
  }

 private:
  static std::vector<std::string> endpoints(const StateFolder& state, const GlobalDaemonOptions& options) {
    std::vector<std::string> all = options.endpoints;
    all.push_back(state.own_endpoint());
    return all;
  }

  void rebuild_agent() {
    agent_.reset();
    agent_ = std::make_unique<LiveGlobalAgent>(clock_.now(), database_, options_.agent, random_word());
    agent_->skip_ids_to(last_id_.id());
  }

  /// Runs a call's work. If that throws, it hands the exception to the caller, clears `call.work` and returns
  /// false. An exception that may have left a change half made is rethrown instead.
  bool execute(Call& call) {
    try {
      call.work(*agent_, clock_.now());
      return true;
    } catch (const std::exception& problem) {
      const bool harmless = dynamic_cast<const Rejection*>(&problem) != nullptr ||
                            dynamic_cast<const InputError*>(&problem) != nullptr;
      if (!harmless && call.kind != Call::Kind::kRead) throw;
      call.done.set_exception(std::current_exception());
    }
    call.work = nullptr;
    return false;
  }

  /// Rejects a call, unless it has been answered already.
  static void refuse(Call& call, const Rejection& rejection) {
    if (std::exchange(call.work, nullptr)) call.done.set_exception(std::make_exception_ptr(rejection));
  }

  static Rejection rejection_for(const StoreError& problem) {
    const std::string text = problem.what();
    if (problem.is_damage()) return {Rejection::Kind::kUnavailable, "nothing was changed: " + text};
    return {Rejection::Kind::kDiskFull, "the store cannot be written, so nothing was changed (" + text +
                                            "); free some space on its disk"};
  }

  /// Applies the clusters' frames and the requests, commits, and only then sends and acknowledges anything.
  /// In a rush of submissions, the clusters wait for the next round.
  void commit_changes(std::vector<Call>& changes) {
    const auto submissions = std::ranges::count(changes, Call::Kind::kSubmission, &Call::kind);
    const bool is_round = submissions < std::ssize(changes) || !pace_.defers(clock_.now(), submissions > 0);
    if (is_round) receive_frames();
    const bool refuses_jobs = submissions > 0 && is_nearly_full();
    for (Call& call : changes) {
      if (call.kind == Call::Kind::kSubmission && refuses_jobs) {
        refuse(call, {Rejection::Kind::kDiskFull,
                      "the store's disk is nearly full, so the job was not accepted; free some space"});
      } else {
        execute(call);
      }
    }
    if (is_round) {
      pace_.note_round();
      for (const auto& [cluster, frame] : agent_->decide_and_commit(clock_.now()))
        link_.send(keys_.key_of(cluster), encode_frame(frame));
    } else {
      agent_->commit();
    }
    if (submissions > 0) pace_.note_answer(clock_.now());
    last_id_.raise_to(agent_->last_id());
    for (Call& call : changes) {
      if (call.work) call.done.set_value();
    }
    const std::vector<LogEvent> events = std::exchange(agent_->events(), {});
    log_.write(events);
    if (std::ranges::any_of(events, [](const LogEvent& event) {
          return std::string_view(event.name).starts_with("cluster_");
        }))
      write_connected_clusters();
  }

  void write_connected_clusters() const {
    std::string names;
    for (const ClusterOverview& cluster : agent_->overview(clock_.now()).clusters) {
      if (cluster.connected) names += percent_encoded(cluster.record.hello.name) + "\n";
    }
    try {
      write_file(state_.connected(), names, Durability::kVolatile);
    } catch (const std::runtime_error& problem) {
      log_.write({{LogEvent::Level::kWarning, "write_failed", {{"reason", problem.what()}}}});
    }
  }

  void receive_frames() {
    constexpr int kMostAtOnce = 4096;
    for (int count = 0; count < kMostAtOnce; ++count) {
      const std::optional<Incoming> incoming = link_.receive();
      if (!incoming) return;
      const std::string* const cluster = keys_.cluster_of(clock_.now(), incoming->peer);
      if (cluster == nullptr) continue;
      Frame frame;
      try {
        frame = decode_frame(incoming->bytes);
      } catch (const ProtocolError& problem) {
        log_.write({{LogEvent::Level::kWarning,
                     "bad_message",
                     {{"cluster", *cluster}, {"reason", problem.what()}}}});
        continue;
      }
      agent_->receive(clock_.now(), *cluster, std::move(frame));
    }
  }

  /// Whether new jobs must be refused, which keeps the disk's last space for the jobs already accepted.
  [[nodiscard]] bool is_nearly_full() const {
    constexpr std::uintmax_t kReserve = std::uintmax_t{64} << 20;
    std::error_code error;
    const fs::space_info space = fs::space(state_.root(), error);
    return !error && space.available < std::min(kReserve, space.capacity / 16);
  }

  void enter_read_only(const StoreError& problem) {
    database_.roll_back();
    pace_.note_round();
    probe_at_ = clock_.now() + kSecond;
    if (std::exchange(failure_, problem)) return;
    api_.store_is_writable = false;
    log_.write({{LogEvent::Level::kWarning, "store_failed", {{"reason", problem.what()}}}});
    rebuild_agent();
  }

  /// Tries a write, and leaves read-only mode if it succeeds. Throws StoreError if it does not.
  void probe_store(bool at_once) {
    constexpr std::size_t kProbeBytes = std::size_t{256} << 10;
    if (!at_once && clock_.now() < probe_at_) return;
    database_.put("probe", std::string(kProbeBytes, 'x'));
    database_.commit();
    database_.put("probe", "");
    failure_.reset();
    api_.store_is_writable = true;
    log_.write({{LogEvent::Level::kWarning, "store_recovered", {}}});
  }

  const StateFolder& state_;
  const GlobalDaemonOptions& options_;
  const EventLog& log_;
  RequestQueue& requests_;
  ApiContext& api_;
  AgentClock clock_;
  Database database_;
  LastIdFile last_id_;
  AllowedKeys keys_;
  AgentListener link_;
  std::unique_ptr<LiveGlobalAgent> agent_;
  RoundPace pace_;
  /// Why the store cannot be written; nothing while it can.
  std::optional<StoreError> failure_;
  Time probe_at_ = 0;
};

/// Starts the API's server. With port 0 it first tries the port of `last_url`.
std::unique_ptr<HttpServer> serve(const Api& api, const GlobalDaemonOptions& options,
                                  const std::string& last_url) {
  const auto at = [&](const HttpAddress& address) {
    return std::make_unique<HttpServer>(address, options.tls, api.service());
  };
  try {
    if (options.listen.port == 0 && !last_url.empty())
      return at({options.listen.host, HttpAddress::parse(last_url).port});
  } catch (const InputError&) {
    return at(options.listen);
  }
  return at(options.listen);
}

}  // namespace

void run_global_daemon(const StateFolder& state, const GlobalDaemonOptions& options,
                       const std::function<void(const std::string&)>& serving,
                       const std::function<bool()>& should_stop) {
  state.create();
  const AgentLock lock(state, "global");
  // A client must not send its token to a port that another program may have taken.
  const std::string last_url(fs::exists(state.server()) ? trim(read_file(state.server())) : "");
  fs::remove(state.server());
  fs::remove(state.connected());
  const EventLog log(state.log("global"));
  RequestQueue requests;
  TokenStore tokens(state);
  const EventLog audit = open_audit_log(state);
  ApiContext context{requests,
                     tokens,
                     audit,
                     options.hub.value_or(HubSettings()).queues,
                     options.load_model,
                     options.make_forecaster};
  const Api api(context, load_or_create_secret(state.token(), random_word() + random_word()));
  GlobalDaemon daemon(state, options, log, context);
  const std::unique_ptr<HttpServer> server = serve(api, options, last_url);
  const std::jthread hub = options.hub ? hub::follow_hub(*options.hub, context, log) : std::jthread();
  // However this ends, those threads must not wait for an answer.
  const std::unique_ptr<RequestQueue, void (*)(RequestQueue*)> closing(
      &requests, [](RequestQueue* open) { open->close(); });

  fs::remove(state.certificate());
  if (const std::string pem = server->certificate(); !pem.empty()) {
    write_file(state.served_certificate(), pem);
    write_file(state.certificate(), fs::absolute(state.served_certificate()).string() + "\n");
  }
  write_file(state.server(), server->url() + "\n");
  log.write({{LogEvent::Level::kInfo,
              "started",
              {{"api", server->url()},
               {"endpoints", join(daemon.endpoints(), " ")},
               {"policy", options.agent.policy.name}}}});
  serving(server->url());
  while (!should_stop()) daemon.run_once();
  log.write({{LogEvent::Level::kInfo, "stopped", {}}});
}

}  // namespace fedsched
