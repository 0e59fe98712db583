// These functions format the API's responses for a terminal. They escape control characters in all text that
// a user chose.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace fedsched {

using Json = nlohmann::json;

/// A JSON value as printable text; empty for null.
std::string text_of(const Json& value);
/// An amount of any resource. A large one is taken for bytes.
std::string amount_text(double amount);

bool has_ended(const Json& job);
/// A line such as "job 7 'train' failed in east: task 'train' exited with status 3".
std::string describe_job(const Json& job);
/// Such as "likely in 5 min, and at 90% within 20 min"; empty if the job has no forecast.
std::string describe_forecast(const Json& job, double now);

std::string jobs_table(const Json& jobs, double now);
std::string clusters_table(const Json& clusters);
std::string queues_table(const Json& queues);
/// Prints the value to standard output, on one line.
void print_json(const Json& value);

}  // namespace fedsched
