// This file gives the wire form of a live federation's messages, which its stores use too. Add only optional
// keys, and never rename a key.
#pragma once

#include "common/model/live_messages.hpp"
#include "transport/codec/agent_wire.hpp"

namespace fedsched {

template <>
inline constexpr auto kWireFields<TaskProgram> =
    std::tuple{WireField{"command", &TaskProgram::command},
               WireField{"env", &TaskProgram::env},
               WireField{"time_limit", &TaskProgram::time_limit},
               WireField{"retries", &TaskProgram::retries},
               WireField{"duration", &TaskProgram::duration},
               WireField{"has_estimate", &TaskProgram::has_estimate},
               OptionalField{"image", &TaskProgram::image},
               OptionalField{"pod", &TaskProgram::pod},
               OptionalField{"indexed", &TaskProgram::indexed},
               OptionalField{"shares_retries", &TaskProgram::shares_retries},
               OptionalField{"max_disruptions", &TaskProgram::max_disruptions},
               OptionalField{"pod_failure_policy", &TaskProgram::pod_failure_policy},
               OptionalField{"master_port", &TaskProgram::master_port}};
template <>
inline constexpr auto kWireFields<SuccessRule> =
    std::tuple{WireField{"instances", &SuccessRule::instances}, WireField{"count", &SuccessRule::count}};

template <>
inline constexpr auto kWireFields<JobSpec> =
    std::tuple{WireField{"job", &JobSpec::job},
               WireField{"programs", &JobSpec::programs},
               WireField{"directory", &JobSpec::directory},
               WireField{"submitted_from", &JobSpec::submitted_from},
               OptionalField{"deadline", &JobSpec::deadline},
               OptionalField{"success_rules", &JobSpec::success_rules},
               OptionalField{"fails_at_end", &JobSpec::fails_at_end}};

/// Unpacking throws ProtocolError for a job that could not be run.
template <>
struct Wire<JobSpecPtr> {
  static void pack(Packer& out, const JobSpecPtr& spec) { Wire<JobSpec>::pack(out, *spec); }

  static JobSpecPtr unpack(const Packed& in) {
    JobSpecPtr spec = std::make_shared<const JobSpec>(Wire<JobSpec>::unpack(in));
    if (!well_formed(spec->job) || spec->programs.size() != spec->job.tasks.size())
      throw ProtocolError("a job is not well formed");
    return spec;
  }
};

template <>
inline constexpr auto kWireFields<Scorecard::Score> =
    std::tuple{WireField{"candidate", &Scorecard::Score::candidate},
               WireField{"value", &Scorecard::Score::value}, WireField{"name", &Scorecard::Score::name}};

template <>
inline constexpr auto kWireFields<Scorecard> =
    std::tuple{WireField{"meaning", &Scorecard::meaning}, WireField{"scores", &Scorecard::scores}};

template <>
inline constexpr auto kWireFields<Attempt> =
    std::tuple{WireField{"job", &Attempt::job}, WireField{"number", &Attempt::number}};

template <>
inline constexpr auto kWireFields<RunId> =
    std::tuple{WireField{"attempt", &RunId::attempt}, WireField{"task", &RunId::task},
               WireField{"instance", &RunId::instance}, WireField{"tries", &RunId::tries}};

template <>
inline constexpr auto kWireFields<RunResult> = std::tuple{WireField{"kind", &RunResult::kind},
                                                          WireField{"exit_code", &RunResult::exit_code},
                                                          WireField{"text", &RunResult::text},
                                                          WireField{"end", &RunResult::end},
                                                          OptionalField{"disrupted", &RunResult::disrupted},
                                                          OptionalField{"handling", &RunResult::handling},
                                                          OptionalField{"patience", &RunResult::patience}};

template <>
inline constexpr auto kWireFields<RunRecord> = std::tuple{WireField{"id", &RunRecord::id},
                                                          WireField{"node", &RunRecord::node},
                                                          WireField{"node_name", &RunRecord::node_name},
                                                          WireField{"devices", &RunRecord::devices},
                                                          WireField{"start", &RunRecord::start},
                                                          WireField{"rating", &RunRecord::scorecard},
                                                          WireField{"result", &RunRecord::result},
                                                          OptionalField{"preemption", &RunRecord::preemption},
                                                          OptionalField{"price", &RunRecord::price}};

template <>
inline constexpr auto kWireFields<PreemptionCount> = std::tuple{
    WireField{"cause", &PreemptionCount::cause}, WireField{"instances", &PreemptionCount::instances}};
template <>
inline constexpr auto kWireFields<Spending> =
    std::tuple{WireField{"cores", &Spending::core_seconds}, WireField{"gpus", &Spending::gpu_seconds},
               WireField{"cost", &Spending::cost}};
template <>
inline constexpr auto kWireFields<Tally> =
    std::tuple{OptionalField{"running", &Tally::running}, OptionalField{"succeeded", &Tally::succeeded},
               OptionalField{"failed", &Tally::failed},   OptionalField{"preemptions", &Tally::preemptions},
               OptionalField{"spent", &Tally::spent},     OptionalField{"rate", &Tally::rate}};
template <>
inline constexpr auto kWireFields<TaskUse> = std::tuple{
    WireField{"instances", &TaskUse::instances},       WireField{"seconds", &TaskUse::seconds},
    WireField{"lost_seconds", &TaskUse::lost_seconds}, WireField{"first_start", &TaskUse::first_start},
    WireField{"last_end", &TaskUse::last_end},         OptionalField{"cost", &TaskUse::cost}};
template <>
inline constexpr auto kWireFields<AttemptEnd> = std::tuple{WireField{"attempt", &AttemptEnd::attempt},
                                                           WireField{"state", &AttemptEnd::state},
                                                           WireField{"message", &AttemptEnd::message},
                                                           WireField{"exit_code", &AttemptEnd::exit_code},
                                                           WireField{"end", &AttemptEnd::end},
                                                           WireField{"durations", &AttemptEnd::durations},
                                                           WireField{"runs", &AttemptEnd::runs},
                                                           OptionalField{"tally", &AttemptEnd::tally},
                                                           OptionalField{"remaining", &AttemptEnd::remaining},
                                                           OptionalField{"use", &AttemptEnd::use},
                                                           OptionalField{"refusal", &AttemptEnd::refusal},
                                                           OptionalField{"suspends", &AttemptEnd::suspends}};

template <>
inline constexpr auto kWireFields<SerializedPolicy> =
    std::tuple{WireField{"name", &SerializedPolicy::name}, WireField{"models", &SerializedPolicy::models},
               WireField{"service", &SerializedPolicy::service},
               WireField{"service_deadline", &SerializedPolicy::service_deadline}};

template <>
inline constexpr auto kWireFields<JobStart> =
    std::tuple{WireField{"attempt", &JobStart::attempt}, WireField{"time", &JobStart::time},
               OptionalField{"pending", &JobStart::pending}};

template <>
inline constexpr auto kWireFields<LogStream> =
    std::tuple{WireField{"name", &LogStream::name}, WireField{"run", &LogStream::run},
               WireField{"bytes", &LogStream::bytes}};

template <>
inline constexpr std::string_view kWireName<Join> = "join";
template <>
inline constexpr auto kWireFields<Join> =
    std::tuple{WireField{"hello", &Join::hello}, WireField{"federation", &Join::federation},
               WireField{"executor", &Join::executor}, WireField{"attempts", &Join::attempts},
               WireField{"summary", &Join::summary}};

template <>
inline constexpr std::string_view kWireName<Update> = "update";
template <>
inline constexpr auto kWireFields<Update> =
    std::tuple{WireField{"report", &Update::report},       WireField{"starts", &Update::starts},
               WireField{"endings", &Update::endings},     WireField{"usage", &Update::usage},
               OptionalField{"trouble", &Update::trouble}, OptionalField{"unmeasured", &Update::unmeasured},
               OptionalField{"tallies", &Update::tallies}};

template <>
inline constexpr std::string_view kWireName<JobAnswer> = "job_answer";
template <>
inline constexpr auto kWireFields<JobAnswer> =
    std::tuple{WireField{"question", &JobAnswer::question}, WireField{"reason", &JobAnswer::reason},
               WireField{"runs", &JobAnswer::runs},         WireField{"streams", &JobAnswer::streams},
               WireField{"bytes", &JobAnswer::bytes},       OptionalField{"skipped", &JobAnswer::skipped}};

template <>
inline constexpr std::string_view kWireName<Welcome> = "welcome";
template <>
inline constexpr auto kWireFields<Welcome> =
    std::tuple{WireField{"federation", &Welcome::federation}, WireField{"policy", &Welcome::policy},
               WireField{"lease", &Welcome::lease}, WireField{"stale", &Welcome::stale}};

template <>
inline constexpr std::string_view kWireName<Deliver> = "deliver";
template <>
inline constexpr auto kWireFields<Deliver> = std::tuple{
    WireField{"attempt", &Deliver::attempt},        WireField{"spec", &Deliver::spec},
    WireField{"max_wait", &Deliver::max_wait},      WireField{"overtaken_for", &Deliver::overtaken_for},
    OptionalField{"standing", &Deliver::standing},  OptionalField{"remaining", &Deliver::remaining},
    OptionalField{"fixed_for", &Deliver::fixed_for}};

template <>
inline constexpr std::string_view kWireName<Stop> = "stop";
template <>
inline constexpr auto kWireFields<Stop> =
    std::tuple{WireField{"attempt", &Stop::attempt}, WireField{"state", &Stop::state},
               OptionalField{"suspends", &Stop::suspends}};

template <>
inline constexpr std::string_view kWireName<Drop> = "drop";
template <>
inline constexpr auto kWireFields<Drop> = std::tuple{WireField{"attempts", &Drop::attempts}};

template <>
inline constexpr std::string_view kWireName<JobQuestion> = "job_question";
template <>
inline constexpr auto kWireFields<JobQuestion> = std::tuple{
    WireField{"id", &JobQuestion::id},           WireField{"kind", &JobQuestion::kind},
    WireField{"attempt", &JobQuestion::attempt}, WireField{"stream", &JobQuestion::stream},
    WireField{"offset", &JobQuestion::offset},   OptionalField{"more_attempts", &JobQuestion::more_attempts}};

}  // namespace fedsched
