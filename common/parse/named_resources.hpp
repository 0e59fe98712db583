// These functions read and write named resources, such as "amd.com/gpu=1 ephemeral-storage=20Gi". They throw
// InputError.
#pragma once

#include <string>
#include <string_view>

#include "common/model/resources.hpp"

namespace fedsched {

class Document;

/// Reads one resource's name and amount, which is a whole number or a quantity such as 20Gi.
Resources::Named::Entry parse_named_resource(std::string_view name, std::string_view amount);

/// Reads NAME=AMOUNT pairs, with spaces or commas between them. Amounts of 0 are left out.
Resources::Named parse_named_resources(std::string_view text);
/// Reads the same from a mapping of names to amounts, or from such text.
Resources::Named read_named_resources(const Document& value);
std::string format_named_resources(const Resources::Named& resources);

}  // namespace fedsched
