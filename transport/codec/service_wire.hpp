// This file gives the wire form of the policy service's messages. The keys are part of the protocol: add to
// them, never rename them.
#pragma once

#include "common/model/service_messages.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {

template <>
inline constexpr auto kWireFields<PlacementOutcome> = std::tuple{
    WireField{"features", &PlacementOutcome::features}, WireField{"weighted", &PlacementOutcome::weighted},
    WireField{"chosen", &PlacementOutcome::chosen}, WireField{"reward", &PlacementOutcome::reward}};

template <>
inline constexpr auto kWireFields<ScoreQuery> =
    std::tuple{WireField{"features", &ScoreQuery::features}, WireField{"patience", &ScoreQuery::timeout},
               WireField{"outcomes", &ScoreQuery::outcomes}};

template <>
inline constexpr std::string_view kWireName<ScoreRequest> = "score_request";
template <>
inline constexpr auto kWireFields<ScoreRequest> =
    std::tuple{WireField{"id", &ScoreRequest::id}, WireField{"query", &ScoreRequest::query}};

template <>
inline constexpr std::string_view kWireName<ScoreAnswer> = "score_answer";
template <>
inline constexpr auto kWireFields<ScoreAnswer> =
    std::tuple{WireField{"id", &ScoreAnswer::id}, WireField{"scores", &ScoreAnswer::scores}};

/// The answer to a request that the service cannot use.
struct ServiceRefusal {
  std::string message;
};
template <>
inline constexpr std::string_view kWireName<ServiceRefusal> = "refusal";
template <>
inline constexpr auto kWireFields<ServiceRefusal> =
    std::tuple{WireField{"message", &ServiceRefusal::message}};

}  // namespace fedsched
