#include "local/explanation.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

std::string describe_time(const ClusterState& state, const Reservations::Reservation& reservation) {
  if (reservation.is_pinned) return "once the work that is being preempted has ended";
  const Time left = reservation.time - state.now;
  return left > 0 ? "in " + describe_seconds(to_seconds(left))
                  : "once work that has overrun its estimate ends";
}

/// Adds to the reason which job gets the next room that comes free in the task's pool.
Reason with_next_in_line(const ClusterState& state, TaskRef ref, Reason reason) {
  const TaskQueue& queue = state.queue;
  std::vector<TaskRef> heads;
  queue.picker().find_heads(heads);
  std::erase_if(heads, [&](TaskRef each) {
    return queue.jobs().progress(each).pool != queue.jobs().progress(ref).pool;
  });
  const TaskRef head = heads.empty() ? ref : heads.front();
  const Job& first = queue.jobs().job(head);
  if (head.job == ref.job) {
    for (const Reservations::Reservation& reservation : state.reservations.all()) {
      if (reservation.holder == ref)
        reason.text += "; room is reserved for it " + describe_time(state, reservation);
    }
  } else if (queue.jobs().starves(head)) {
    reason.rule = wait_code::kReservation;
    reason.text +=
        fmt::format("; job {} goes first, since it has been overtaken for max_wait", quote(first.name));
  } else {
    add_who_goes_first(reason, {first, queue.queues().shares()[queue.jobs().queue_of(head)]},
                       {queue.jobs().job(ref), queue.queues().shares()[queue.jobs().queue_of(ref)]});
  }
  return reason;
}

Reason explain_limit(const TaskQueue& queue, TaskRef ref, const std::string& need) {
  const FairQueues::Queue& own = queue.queues()[queue.jobs().queue_of(ref)];
  const Resources demand = queue.jobs().unit_at(ref).demand();
  if (own.has_quota() &&
      (!queue.jobs()[ref.job].firm || times_in_quota(demand, own.terms.allowance, own.all.used, 1) == 0))
    return {
        wait_code::kQuota,
        {},
        fmt::format("{}, and queue {} is at its quota: this cluster's part of it is {}, and it uses {}", need,
                    quote(own.terms.name), describe_quota(own.terms.allowance), describe(own.all.used))};
  return {wait_code::kGuarantee, {}, need + ", and " + describe_firm_limit(own.terms.name)};
}

Reason explain_promise(const Promises::Promise& promise, const std::string& need) {
  return {wait_code::kPreemption,
          {},
          need + (promise.victim.empty() ? ", and its room is held for it while other work stops"
                                         : fmt::format(", and job {} is being stopped to make room for it",
                                                       quote(promise.victim)))};
}

Reason explain_ready(const ClusterState& state, TaskRef ref) {
  const TaskQueue& queue = state.queue;
  const Task& task = queue.jobs().task(ref);
  const std::int32_t unit = queue.jobs().unit(ref);
  const Unit whole = queue.jobs().unit_at(ref);
  const std::string need = describe_need(whole);
  for (const Promises::Promise& promise : state.promises.all()) {
    if (promise.ref.job == ref.job) return explain_promise(promise, need);
  }
  const auto has_nodes = [&](const Unit::Part& part) {
    return state.nodes.could_hold(*part.task, part.count);
  };
  if (!std::ranges::all_of(whole.parts, has_nodes))
    return {
        wait_code::kOutage,
        {},
        need + (state.nodes.has_bounds()
                    ? ", and the nodes for that are out of service, gone or taken by other schedulers' pods"
                    : ", and the nodes for that are down or booting")};
  if (queue.picker().over_quota(ref)) return explain_limit(queue, ref, need);
  if (whole.has_several_tasks() && pack_on(whole, state.nodes.all(), state.nodes).empty())
    return with_next_in_line(state, ref, {wait_code::kGang, {}, need + ", and they do not all fit"});
  std::vector<NodeId> allowed;
  state.nodes.find_matching(task.selector, state.nodes.all(), allowed);
  if (const std::int32_t fitting = state.nodes.count_among(allowed, task.demand, unit); fitting < unit) {
    Frontier rooms;
    state.nodes.find_frontier(allowed, rooms);
    std::string lack =
        fitting > 0 ? fmt::format("only {} fit", fitting) : describe_shortage(task.demand, rooms) + " free";
    if (std::ranges::any_of(allowed, [&](NodeId node) {
          return state.nodes.is_full(node) && task.demand.fits_in(state.nodes.idle(node));
        }))
      lack += ", but for nodes that run as many instances as they may";
    return with_next_in_line(
        state, ref,
        {shortage_rule(whole, state.nodes.count_among(state.nodes.all(), task.demand, 1) > 0),
         {},
         need + ", and " + lack});
  }
  if (state.awaits_scores)
    return {wait_code::kPolicy, {}, "the placer waits for an answer from the policy service"};
  for (const NodeId node : whole.has_several_tasks() ? state.nodes.all() : allowed) {
    const std::int32_t position = state.reservations.hold(node).reservation;
    const auto fits = [&](const Unit::Part& part) {
      return part.task->demand.fits_in(state.nodes.room(node));
    };
    if (position == RoomGroup::kUnreserved || std::ranges::none_of(whole.parts, fits)) continue;
    const Reservations::Reservation& reservation =
        state.reservations.all()[static_cast<std::size_t>(position)];
    return {
        wait_code::kReservation,
        {},
        fmt::format("{}, and the free room is reserved for job {}, which starts {}; its own estimate of "
                    "{} ends too late to backfill",
                    need, quote(queue.jobs().job(reservation.holder).name), describe_time(state, reservation),
                    describe_seconds(to_seconds(queue.jobs().length(ref))))};
  }
  return with_next_in_line(state, ref, {wait_code::kPolicy, {}, need + ", and its turn has not come"});
}

}  // namespace

Reason explain_wait(const ClusterState& state, TaskRef ref) {
  const QueuedJobs& jobs = state.queue.jobs();
  if (std::optional<Reason> reason = explain_unready(jobs.task(ref), jobs.parents_left(ref), state.now))
    return std::move(*reason);
  return explain_ready(state, ref);
}

}  // namespace fedsched
