#include "local/explanation.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

std::string describe_time(const ClusterState& state) {
  const Time left = state.reservation.time() - state.now;
  return left > 0 ? "in " + describe_seconds(to_seconds(left))
                  : "once work that has overrun its estimate ends";
}

/// Adds to the reason which job gets the next room that comes free.
Reason with_next_in_line(const ClusterState& state, TaskRef ref, Reason reason) {
  const TaskQueue& queue = state.queue;
  const TaskRef head = queue.picker().head().value_or(ref);
  const Job& first = queue.jobs().job(head);
  if (head.job == ref.job) {
    if (state.reservation.holder() == ref) reason.text += "; room is reserved for it " + describe_time(state);
  } else if (queue.jobs().starves(head)) {
    reason.rule = wait_code::kReservation;
    reason.text +=
        fmt::format("; job {} goes first, since it has been overtaken for max_wait", quote(first.name));
  } else {
    add_who_goes_first(reason, {first, queue.queues().weighted_share(queue.jobs().queue_of(head))},
                       {queue.jobs().job(ref), queue.queues().weighted_share(queue.jobs().queue_of(ref))});
  }
  return reason;
}

Reason explain_ready(const ClusterState& state, TaskRef ref) {
  const TaskQueue& queue = state.queue;
  const Task& task = queue.jobs().task(ref);
  const std::int32_t unit = queue.jobs().unit(ref);
  const std::string need = describe_need(task, unit);
  if (queue.picker().over_quota(ref)) {
    const FairQueues::Queue& own = queue.queues()[queue.jobs().queue_of(ref)];
    return {
        wait_code::kQuota,
        {},
        fmt::format("{}, and queue {} is at its quota: this cluster's part of it is {}, and it uses {}", need,
                    quote(own.terms.name), describe_quota(own.terms.allowance), describe(own.used))};
  }
  std::vector<NodeId> allowed;
  state.nodes.find_matching(task.selector, state.nodes.all(), allowed);
  if (!state.nodes.could_hold(task, unit))
    return {
        wait_code::kOutage,
        {},
        need + (state.nodes.has_bounds()
                    ? ", and the nodes for that are out of service, gone or taken by other schedulers' pods"
                    : ", and the nodes for that are down or booting")};
  if (const std::int32_t fitting = state.nodes.count_among(allowed, task.demand, unit); fitting < unit) {
    Frontier rooms;
    state.nodes.find_frontier(allowed, rooms);
    std::string lack =
        fitting > 0 ? fmt::format("only {} fit", fitting) : describe_shortage(task.demand, rooms) + " free";
    if (std::ranges::any_of(allowed, [&](NodeId node) {
          return state.nodes.is_full(node) && task.demand.fits_in(state.nodes.idle(node));
        }))
      lack += ", but for nodes that run as many instances as they may";
    return with_next_in_line(state, ref, {shortage_rule(task), {}, need + ", and " + lack});
  }
  if (state.awaits_scores)
    return {wait_code::kPolicy, {}, "the placer waits for an answer from the policy service"};
  if (const std::optional<TaskRef>& holder = state.reservation.holder()) {
    return {wait_code::kReservation,
            {},
            fmt::format("{}, and the free room is reserved for job {}, which starts {}; its own estimate of "
                        "{} ends too late to backfill",
                        need, quote(queue.jobs().job(*holder).name), describe_time(state),
                        describe_seconds(to_seconds(queue.jobs().estimate(ref))))};
  }
  if (const auto& claim = state.reserved.claim()) {
    return {wait_code::kPolicy,
            {},
            fmt::format("{}, and the order keeps the node with room for job {}", need,
                        quote(queue.jobs().job(claim->ref).name))};
  }
  return with_next_in_line(state, ref, {wait_code::kPolicy, {}, need + ", and its turn has not come"});
}

}  // namespace

Reason explain_wait(const ClusterState& state, TaskRef ref) {
  const Task& task = state.queue.jobs().task(ref);
  if (const std::vector<std::string> parents = state.queue.jobs().parents_left(ref); !parents.empty()) {
    return {wait_code::kAfter,
            {},
            fmt::format("task {} comes after {}{}", quote(task.name), quote(parents.front()),
                        parents.size() > 1 ? fmt::format(" and {} more", parents.size() - 1) : "")};
  }
  if (task.not_before > state.now) {
    return {wait_code::kSubmit,
            {},
            fmt::format("task {} is submitted in {}", quote(task.name),
                        describe_seconds(to_seconds(task.not_before - state.now)))};
  }
  return explain_ready(state, ref);
}

}  // namespace fedsched
