fedsched_folder(policy)
fedsched_sources(fedsched_policy . feature_sets imported_model plugin_parts plugins policy shipped_models)
foreach(model balanced makespan jct hierrl rlsk ppo)
  fedsched_embed(fedsched_policy ${model}_model_text models/${model}.json)
endforeach()
target_link_libraries(fedsched_policy PUBLIC fedsched::global fedsched::local fedsched::transport
  PRIVATE fedsched::plugin nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

fedsched_library(live)
fedsched_sources(fedsched_live . live_policy)
target_link_libraries(fedsched_live PUBLIC fedsched::policy fedsched::global_daemon fedsched::local_daemon)
