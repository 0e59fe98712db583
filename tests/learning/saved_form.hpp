#pragma once

#include <string>

#include "common/inference/network.hpp"

namespace fedsched {

/// A network as a checkpoint holds it. It is defined beside the tests that include libtorch anyway.
std::string saved_form(const Network& network);

}  // namespace fedsched
