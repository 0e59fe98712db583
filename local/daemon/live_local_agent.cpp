#include "local/daemon/live_local_agent.hpp"

#include <utility>

#include "transport/codec/live_codec.hpp"

namespace fedsched {

LiveLocalAgent::LiveLocalAgent(Time now, Cluster cluster, Database& database, Executor& executor,
                               LocalPartsMaker make_parts, const std::string& fresh_origin,
                               const DeliveryOptions& delivery)
    : database_(database),
      executor_(executor),
      delivery_(delivery),
      jobs_(now, std::move(cluster), database, executor, std::move(make_parts)),
      responder_(jobs_, executor),
      origin_(database.get("origin").value_or(fresh_origin)),
      federation_(database.get("federation").value_or("")),
      session_(std::stoull(database.get("session").value_or("0"))),
      channel_({}, 0, delivery) {
  database.put("origin", origin_);
}

void LiveLocalAgent::receive(Time now, Frame frame) {
  if (join_at_ != kNever || !channel_.carries(frame)) return;
  if (frame.reset) {
    end_session(now, frame);
    return;
  }
  for (const std::string& message : channel_.receive(now, std::move(frame)))
    handle_message(now, from_bytes<ToLocal>(message));
}

void LiveLocalAgent::end_session(Time now, const Frame& frame) {
  const std::string refusal = frame.reset.value_or("");
  if (refusal.starts_with(kSameSiteRefusal))
    throw InputError("the global agent refuses this cluster: " + refusal);
  if (!refusal.empty() && refusal != last_refusal_)
    events().push_back({LogEvent::Level::kWarning, "join_refused", {{"reason", refusal}}});
  last_refusal_ = refusal;
  join_at_ = std::exchange(welcomed_, false) ? now : now + (4 * delivery_.heartbeat);
  session_ = std::max(session_, frame.first);
}

void LiveLocalAgent::begin_session(Time now) {
  database_.put("session", std::to_string(++session_));
  channel_ = Channel(origin_, session_, delivery_);
  Join join = jobs_.make_join(now);
  join.federation = federation_;
  channel_.send(to_bytes(ToGlobal(std::move(join))));
  join_at_ = kNever;
  welcomed_ = false;
  commands_ = 0;
  responder_.clear();
}

void LiveLocalAgent::handle_welcome(Time now, const Welcome& message) {
  if (!std::exchange(welcomed_, true))
    events().push_back({LogEvent::Level::kInfo, "joined", {{"session", session_}}});
  if (std::exchange(federation_, message.federation) != message.federation)
    database_.put("federation", federation_);
  lease_ = message.lease;
  for (const Attempt& attempt : message.stale) jobs_.drop(now, attempt);
  jobs_.set_policy(now, message.policy);
}

void LiveLocalAgent::handle_message(Time now, const ToLocal& message) {
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (std::is_same_v<Body, Welcome>) {
          handle_welcome(now, body);
        } else if constexpr (std::is_same_v<Body, Stop>) {
          jobs_.stop(now, body);
        } else if constexpr (std::is_same_v<Body, Drop>) {
          for (const Attempt& attempt : body.attempts) jobs_.drop(now, attempt);
        } else if constexpr (std::is_same_v<Body, JobQuestion>) {
          responder_.add(now, body);
        } else if constexpr (std::is_same_v<Body, Deliver>) {
          ++commands_;
          jobs_.deliver(now, body);
        } else {
          ++commands_;
          jobs_.command(now, body);
        }
      },
      message);
}

// While the global agent is away, changes gather in the PendingUpdate and not in the channel.
bool LiveLocalAgent::may_report() const {
  constexpr std::size_t kMostUnacknowledged = 64;
  return welcomed_ && jobs_.has_update() && channel_.unacknowledged() < kMostUnacknowledged;
}

std::vector<Frame> LiveLocalAgent::decide_and_commit(Time now) {
  jobs_.decide(now);
  if (now >= join_at_ || (jobs_.needs_new_session() && join_at_ == kNever)) begin_session(now);
  if (may_report()) {
    Update update = jobs_.take_update(now);
    update.report.acknowledged = commands_;
    channel_.send(to_bytes(ToGlobal(std::move(update))));
  }
  for (JobAnswer& answer : responder_.take_answers(now)) channel_.send(to_bytes(ToGlobal(std::move(answer))));
  database_.commit();

  // An attempt that the global agent has given up is stopped before it could profit from a new lease.
  jobs_.execute_stops();
  if (const Time until = channel_.heard_by_peer() + lease_;
      welcomed_ && until > leased_until_ + (delivery_.heartbeat / 2))
    executor_.renew_lease(leased_until_ = until);
  jobs_.execute_starts();

  std::vector<Frame> frames;
  while (std::optional<Frame> frame = join_at_ == kNever ? channel_.poll(now) : std::nullopt)
    frames.push_back(std::move(*frame));
  return frames;
}

Time LiveLocalAgent::wake_time() const {
  return may_report() ? 0 : std::min(jobs_.wake_time(), join_at_ == kNever ? channel_.wake_time() : join_at_);
}

}  // namespace fedsched
