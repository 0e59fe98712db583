// A *split* job runs in several clusters at once. The global agent divides it into *pieces*, each of which is
// some instances of one task, or one gang. To the rules, the routers and the clusters, a piece is a job.
#pragma once

#include <bit>

#include "common/model/job.hpp"

namespace fedsched {

/// A piece's id is its job's, with the piece's number, from 1, above these low bits.
inline constexpr int kWholeIdBits = 40;
inline constexpr std::uint32_t kMostPieces = (1U << 22) - 1;

inline JobId piece_id(JobId whole, std::uint32_t number) { return whole | (JobId{number} << kWholeIdBits); }
inline std::uint32_t piece_number(JobId id) { return static_cast<std::uint32_t>(id >> kWholeIdBits); }
inline bool is_piece(JobId id) { return piece_number(id) > 0; }
/// The id of a piece's job. Any other id stays as it is.
inline JobId whole_of(JobId id) { return id & ((JobId{1} << kWholeIdBits) - 1); }
/// Sorts ids by submission, with a job's pieces in that job's place.
inline std::uint64_t arrival_order(JobId id) { return std::rotl(id, 64 - kWholeIdBits); }

/// A Portion is some of a job's instances, with the tasks numbered as that job has them. An empty list stands
/// for all.
struct Portion {
  JobPtr job;
  InstanceRanges instances = {};
};

/// Makes the piece of a job that has these instances. It has only their tasks, and no dependencies.
Portion make_piece(const Job& whole, JobId id, InstanceRanges instances);
/// Numbers the tasks of a piece's instances as the whole job does. Those of any other job stay as they are.
InstanceRanges in_whole(const Job& piece, InstanceRanges instances);

}  // namespace fedsched
