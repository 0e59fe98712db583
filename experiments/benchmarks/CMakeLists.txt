# SimGrid is optional: only `./dev bench` needs the peer.
pkg_check_modules(SIMGRID QUIET IMPORTED_TARGET simgrid)
if(SIMGRID_FOUND)
  add_executable(fedsched-simgrid-peer EXCLUDE_FROM_ALL simgrid_peer.cpp)
  target_link_libraries(fedsched-simgrid-peer PRIVATE fedsched::traces fmt::fmt PkgConfig::SIMGRID)
endif()
