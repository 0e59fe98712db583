// Policies from shared libraries, which only start-up may load: the registries are not locked.
#pragma once

#include <filesystem>

namespace fedsched {

/// Registers its parts, unless that has been done, and has the programs that this one starts do so too.
/// Throws InputError.
void load_plugin(const std::filesystem::path& file);
/// Those in FEDSCHED_PLUGINS, which has colons between them.
void load_inherited_plugins();

}  // namespace fedsched
