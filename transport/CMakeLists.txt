find_package(cppzmq REQUIRED)
find_package(CURL 7.77 REQUIRED)
find_package(OpenSSL REQUIRED)
# Debian 12's name, then that of version 6 and later.
find_package(msgpack NAMES msgpackc-cxx msgpack-cxx CONFIGS msgpack-config.cmake msgpack-cxx-config.cmake
  REQUIRED)

pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

fedsched_folder(transport channel.cpp http/server.cpp codec/live_codec.cpp codec/msgpack_io.cpp zmq/score_link.cpp zmq/secure_link.cpp zmq/socket.cpp
  http/client.cpp)
target_link_libraries(fedsched_transport PUBLIC fedsched::common PRIVATE cppzmq nlohmann_json::nlohmann_json PkgConfig::HTTPLIB
  CURL::libcurl OpenSSL::SSL
  $<TARGET_NAME_IF_EXISTS:msgpackc-cxx> $<TARGET_NAME_IF_EXISTS:msgpack-cxx>)
