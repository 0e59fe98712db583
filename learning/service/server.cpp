#include "learning/service/server.hpp"

#include <fmt/format.h>

#include <future>

#include "common/base/files.hpp"
#include "common/base/version.hpp"
#include "learning/service/policy_service.hpp"
#include "learning/training/checkpoint.hpp"
#include "local/policies/ppo.hpp"
#include "policy/feature_sets.hpp"
#include "transport/codec/service_wire.hpp"
#include "transport/zmq/service_listener.hpp"

namespace fedsched {
namespace {

using LogLine = std::function<void(const std::string&)>;

std::uint64_t service_setup() { return stable_hash("serve-policy"); }

class Server {
 public:
  Server(const ServerPlan& plan, LogLine log_line)
      : plan_(plan), log_line_(std::move(log_line)), service_(plan.seed), socket_(plan.listen, plan.keys) {
    const std::string origin = restore();
    save();  // so that a place where it cannot save fails now
    log_line_(fmt::format("Listening on {}, with {}.", socket_.endpoint(), origin));
  }

  void run(const std::function<bool()>& stop) {
    while (!stop()) {
      answer_one();
      if (learning_.valid() && learning_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        finish_update();
      if (learning_.valid()) continue;
      if (auto batch = service_.take_batch()) {
        learning_ = std::async(std::launch::async, [this, outcomes = std::move(*batch)] {
          service_.learn(outcomes);
          ++updates_;
          save();
        });
      }
    }
    if (learning_.valid()) finish_update();
    log_line_(fmt::format("Stopped after {} and {}. The checkpoint is {}.", counted(answers_, "answer"),
                          counted(refusals_, "refusal"), plan_.checkpoint.string()));
  }

 private:
  std::string restore() {
    const bool own = std::filesystem::exists(plan_.checkpoint);
    if (!own && plan_.from.empty()) return "random weights";
    const std::filesystem::path& file = own ? plan_.checkpoint : plan_.from;
    const Checkpoint saved = load_checkpoint(file);
    if (own && saved.setup != service_setup())
      throw InputError(
          file.string() +
          ": it belongs to a run of `fedsched train`; pass it as --from, and name a new --checkpoint");
    const Model model = decode_model(saved.best_model, file.string());
    if (model.method != "ppo")
      throw InputError(
          fmt::format("{}: this checkpoint is of {}; pass one of ppo", file.string(), quote(model.method)));
    check_feature_sets(model);
    check_same_features(model, service_.latest_model());
    service_.restore(saved.learner);
    updates_ = own ? saved.planned : 0;
    return fmt::format("the weights of {}", file.string());
  }

  void save() const {
    Model model = service_.latest_model();
    if (!model.network(kPpoNetwork).well_formed())
      throw std::runtime_error("learning has diverged; the checkpoint holds the last good weights");
    model.about = {{"data", "outcomes reported to the policy service"},
                   {"lessons", std::to_string(updates_)},
                   {"fedsched", kVersion}};
    const std::string text = encode_model(model);
    save_checkpoint(
        {service_setup(), updates_, {CurvePoint{updates_, 0, 0, 0, {}}}, text, 0, service_.save()},
        plan_.checkpoint);
    if (!plan_.out.empty()) write_file(plan_.out, text);
  }

  void finish_update() {
    learning_.get();
    service_.publish();
    const PpoDiagnostics& seen = service_.diagnostics();
    log_line_(fmt::format(
        "lesson {}   kl {:.4f}   clip fraction {:.3f}   entropy {:.3f}   explained variance {:.3f}", updates_,
        seen.kl, seen.clip_fraction, seen.entropy, seen.explained_variance));
  }

  void answer_one() {
    std::optional<Incoming> incoming;
    std::string reply;
    try {
      incoming = socket_.receive(std::chrono::milliseconds(50));
      if (!incoming) return;
      const auto request = decode<ScoreRequest>(incoming->bytes);
      reply = encode(ScoreAnswer{request.id, service_.answer(request.query)});
      ++answers_;
    } catch (const ProtocolError& problem) {
      reply = encode(ServiceRefusal{problem.what()});
      if (refusals_++ == 0)
        log_line_(fmt::format("Refused a request: {}. Further ones are only counted.", problem.what()));
    }
    // An agent that has gone, or does not read, has decided without it.
    if (incoming) socket_.send(incoming->peer, reply);
  }

  const ServerPlan& plan_;
  LogLine log_line_;
  PolicyService service_;
  ServiceListener socket_;
  std::int64_t updates_ = 0;
  std::int64_t answers_ = 0;
  std::int64_t refusals_ = 0;
  /// Last, so that it is waited for before anything that it uses goes.
  std::future<void> learning_;
};

}  // namespace

void serve_policy(const ServerPlan& plan, const std::function<bool()>& stop, const LogLine& log_line) {
  Server(plan, log_line).run(stop);
}

}  // namespace fedsched
