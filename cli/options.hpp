// These functions make the options that several commands share; those that describe a replay are in
// workload_options.hpp. Each option sets its target, which must outlive the command.
#pragma once

#include <filesystem>
#include <map>

#include "cli/command.hpp"
#include "policy/policy.hpp"

namespace fedsched {

Option path_option(std::string name, std::string value, std::string help, std::filesystem::path& target,
                   Occurs occurs = Occurs::kOptional);
Option count_option(std::string name, std::string help, std::int64_t& target, std::int64_t least,
                    std::int64_t most);
Option switch_option(std::string name, std::string help, bool& target);
Option plugin_option();
Option seed_option(std::uint64_t& target, std::string help = "Seeds every random choice (default 1)");
Option model_option(std::map<std::string, std::filesystem::path>& target);
/// Prints a warning for each model that none of the policies would use. That is no error, so that one set of
/// `--model` flags serves a script's every run.
void warn_of_unused_models(const std::vector<std::string>& policies,
                           const std::map<std::string, std::filesystem::path>& models);

Option controller_option(std::string& target);
/// Returns "POLICY+CONTROLLER", or the policy alone if `controller` is empty. Throws InputError if the policy
/// already names a controller.
std::string with_controller(const std::string& policy, const std::string& controller);
std::vector<Option> service_options(ServiceAddress& target);

/// Throws InputError if writing `output` would destroy `input`.
void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output);

/// Makes each of the options write its name to `given` when it is used.
void note_given(std::vector<Option>& options, std::string& given);

}  // namespace fedsched
