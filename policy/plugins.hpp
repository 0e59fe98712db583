// A plugin is a shared library that adds parts to the registries. Load plugins only at
// start-up, since the registries are not locked.
#pragma once

#include <filesystem>

namespace fedsched {

/// Registers the plugin's parts, unless it is already loaded, and adds it to FEDSCHED_PLUGINS, so that child
/// processes load it too. Throws InputError.
void load_plugin(const std::filesystem::path& file);
/// Loads the plugins in FEDSCHED_PLUGINS, a colon-separated list of paths.
void load_inherited_plugins();

}  // namespace fedsched
