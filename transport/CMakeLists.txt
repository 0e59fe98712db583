find_package(Boost CONFIG REQUIRED)
find_package(cppzmq REQUIRED)
find_package(CURL 7.77 REQUIRED)
find_package(OpenSSL REQUIRED)
# Debian 12's name, then that of version 6 and later.
find_package(msgpack NAMES msgpackc-cxx msgpack-cxx CONFIGS msgpack-config.cmake msgpack-cxx-config.cmake
  REQUIRED)

find_package(ZLIB REQUIRED)
pkg_check_modules(BROTLI REQUIRED IMPORTED_TARGET libbrotlidec)

fedsched_folder(transport)
fedsched_sources(fedsched_transport . channel)
fedsched_sources(fedsched_transport codec frontier_summary live_codec msgpack_io)
fedsched_sources(fedsched_transport http address api_connection certificate_verifier client routing)
fedsched_separate_sources(fedsched_transport http server)
fedsched_sources(fedsched_transport kubernetes api credentials kubeconfig retried_requests watch)
fedsched_sources(fedsched_transport zmq score_link secure_link service_listener socket)
target_link_libraries(fedsched_transport PUBLIC fedsched::common PRIVATE Boost::headers cppzmq nlohmann_json::nlohmann_json PkgConfig::BROTLI ZLIB::ZLIB
  CURL::libcurl OpenSSL::SSL
  $<TARGET_NAME_IF_EXISTS:msgpackc-cxx> $<TARGET_NAME_IF_EXISTS:msgpack-cxx>)
