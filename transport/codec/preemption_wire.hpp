// This file gives the wire form of the messages of preemption. Add only optional keys, and never rename a
// key.
#pragma once

#include "common/model/preemption.hpp"
#include "transport/codec/model_wire.hpp"

namespace fedsched {

template <>
inline constexpr auto kWireFields<Contender> = std::tuple{
    WireField{"job", &Contender::job},           WireField{"task", &Contender::task},
    WireField{"tier", &Contender::tier},         WireField{"units", &Contender::units},
    WireField{"reclaims", &Contender::reclaims}, OptionalField{"beyond_quota", &Contender::beyond_quota}};

template <>
inline constexpr auto kWireFields<GuaranteeUse> =
    std::tuple{WireField{"queue", &GuaranteeUse::queue}, WireField{"guarantee", &GuaranteeUse::guarantee},
               WireField{"elsewhere", &GuaranteeUse::elsewhere}};

template <>
inline constexpr auto kWireFields<PreemptionTerms> =
    std::tuple{WireField{"rules", &PreemptionTerms::rules}, WireField{"capacity", &PreemptionTerms::capacity},
               WireField{"guarantees", &PreemptionTerms::guarantees}};

template <>
inline constexpr std::string_view kWireName<PreemptionInquiry> = "preemption_inquiry";
template <>
inline constexpr auto kWireFields<PreemptionInquiry> = std::tuple{
    WireField{"terms", &PreemptionInquiry::terms}, WireField{"contenders", &PreemptionInquiry::contenders}};

template <>
inline constexpr std::string_view kWireName<Preempt> = "preempt";
template <>
inline constexpr auto kWireFields<Preempt> =
    std::tuple{WireField{"terms", &Preempt::terms}, WireField{"contender", &Preempt::contender}};

template <>
inline constexpr auto kWireFields<PreemptionOffer> = std::tuple{
    WireField{"job", &PreemptionOffer::job}, WireField{"units", &PreemptionOffer::units},
    WireField{"has_free_room", &PreemptionOffer::has_free_room}, WireField{"loss", &PreemptionOffer::loss}};

template <>
inline constexpr auto kWireFields<WaitingUnit> =
    std::tuple{WireField{"job", &WaitingUnit::job}, WireField{"task", &WaitingUnit::task},
               WireField{"units", &WaitingUnit::units}};

template <>
inline constexpr auto kWireFields<PreemptionState> = std::tuple{
    OptionalField{"lowest_priority", &PreemptionState::lowest_priority},
    OptionalField{"promised", &PreemptionState::promised},
    OptionalField{"waiting", &PreemptionState::waiting}, OptionalField{"offers", &PreemptionState::offers}};

template <>
inline constexpr auto kWireFields<PreemptionCause> =
    std::tuple{WireField{"by", &PreemptionCause::by}, WireField{"name", &PreemptionCause::name},
               WireField{"queue", &PreemptionCause::queue}, WireField{"reclaims", &PreemptionCause::reclaims},
               WireField{"grace", &PreemptionCause::grace}};

}  // namespace fedsched
