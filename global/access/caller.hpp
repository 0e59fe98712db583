#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// Each role may do all that the ones before it may. A viewer reads, a user also submits and cancels, and an
/// admin also operates the federation.
enum class Role : std::uint8_t { kViewer, kUser, kAdmin };

inline constexpr std::array<const char*, 3> kRoleNames = {"viewer", "user", "admin"};

inline const char* name_of(Role role) { return kRoleNames.at(static_cast<std::size_t>(role)); }

/// A Caller is who a token stands for.
struct Caller {
  std::string name;
  Role role = Role::kViewer;
  /// The queues whose jobs' commands and output it sees and, as a user, to which it submits. An admin has
  /// all.
  std::vector<std::string> queues = {};
  /// 0 for the token in the state folder's file `token`, which nobody has created.
  Time created = 0;

  [[nodiscard]] bool has_queue(const std::string& queue) const {
    return role == Role::kAdmin || std::ranges::count(queues, queue) > 0;
  }
};

/// Whoever has the state folder's file `token`.
inline Caller first_admin() { return {"admin", Role::kAdmin}; }

}  // namespace fedsched
