fedsched_folder(global cluster_view.cpp global_agent.cpp held_jobs.cpp refusal.cpp router.cpp
  policies/learned_features.cpp)
fedsched_parts(fedsched_global route Router global/router.hpp policies
  random
  round_robin
  first_fit
  least_load
  least_work
  late
  ray
  rlsk
  learned)
target_link_libraries(fedsched_global PUBLIC fedsched::common)
