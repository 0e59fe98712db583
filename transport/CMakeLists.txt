find_package(cppzmq REQUIRED)
# Debian 12's name, then that of version 6 and later.
find_package(msgpack NAMES msgpackc-cxx msgpack-cxx CONFIGS msgpack-config.cmake msgpack-cxx-config.cmake
  REQUIRED)

fedsched_folder(transport msgpack_io.cpp score_link.cpp socket.cpp)
target_link_libraries(fedsched_transport PUBLIC fedsched::common PRIVATE cppzmq
  $<TARGET_NAME_IF_EXISTS:msgpackc-cxx> $<TARGET_NAME_IF_EXISTS:msgpack-cxx>)
