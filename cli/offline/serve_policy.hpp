// This header declares the flags of `fedsched serve-policy`. As with `train`, `fedsched` hands the command
// over to `fedsched-learn`, which has libtorch.
#pragma once

#include <filesystem>

#include "cli/command.hpp"

namespace fedsched {

struct ServeRequest {
  std::string listen = "tcp://127.0.0.1:5557";
  std::filesystem::path checkpoint;
  std::filesystem::path from;
  std::filesystem::path out;
  std::uint64_t seed = 1;
  std::filesystem::path state;
};

CliCommand serve_policy_command(const std::function<void(const ServeRequest&, const Arguments&)>& run);

}  // namespace fedsched
