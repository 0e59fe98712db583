#pragma once

// These functions recognise what `kubectl get ... -o json` prints, and go through its items.

#include <functional>

#include "common/parse/document.hpp"
#include "traces/text/text_reader.hpp"

namespace fedsched {

inline constexpr const char* kHostLabel = "kubernetes.io/hostname";

/// A history is a list of pods, Jobs or Kueue's Workloads.
enum class KubectlList : std::uint8_t { kNone, kHistory, kNodes };

KubectlList recognise_kubectl(std::string_view start);

/// Visits the items of one list, or of several in a row. Throws InputError.
void for_each_item(TextReader& text, const std::function<void(const Document&)>& visit);

}  // namespace fedsched
