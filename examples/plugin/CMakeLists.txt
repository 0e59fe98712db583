cmake_minimum_required(VERSION 3.20)
project(my_policy CXX)

find_package(fedsched REQUIRED)
add_library(my_policy MODULE my_policy.cpp)
target_link_libraries(my_policy PRIVATE fedsched::plugin)

add_custom_target(compare
  COMMAND fedsched::fedsched trace generate --jobs 300 --out jobs.csv
  COMMAND fedsched::fedsched compare --plugin $<TARGET_FILE:my_policy> --workload jobs.csv --out report
          --policies learned,least-load,soonest/small-or-old/snug)
