#pragma once

#include <string>

#include "common/inference/network.hpp"

namespace fedsched {

/// This function returns a network in the form that a checkpoint holds. It is defined beside the tests that
/// include libtorch anyway.
std::string saved_form(const Network& network);

}  // namespace fedsched
