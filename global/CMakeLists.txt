fedsched_folder(global cluster_view.cpp control_loop.cpp explanation.cpp global_agent.cpp held_jobs.cpp precedence.cpp
  queue_ledger.cpp refusal.cpp router.cpp policies/learned_features.cpp)
fedsched_parts(fedsched_global route Router global/router.hpp policies
  random
  round_robin
  first_fit
  least_load
  least_work
  late
  ray
  rlsk
  hierrl
  learned)
fedsched_parts(fedsched_global controller Controller global/controller.hpp controllers
  threshold
  q_learning)
target_link_libraries(fedsched_global PUBLIC fedsched::common)
