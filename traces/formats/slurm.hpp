// This is the reader of Slurm's accounting history, as `sacct --parsable2` prints it.
#pragma once

#include "common/parse/dates.hpp"
#include "traces/text/csv.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// The command that prints all that the reader uses.
inline constexpr const char* kSacctCommand =
    "sacct --parsable2 --allusers --starttime DATE --format "
    "JobID,User,Submit,Eligible,Start,Elapsed,Timelimit,State,Account,AllocTRES";

bool recognise_sacct(const std::vector<Cells>& sample);

/// A job that has ended becomes a gang with an instance for each node. A job array becomes one job with a
/// task for each element. Steps are part of their job's allocation, and are skipped. Throws InputError.
Workload read_sacct(TextReader& text, std::optional<DateOrder> dates = std::nullopt);

}  // namespace fedsched
