find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

fedsched_folder(traces
  csv.cpp decimal_marks.cpp file_stream.cpp header.cpp sacct_row.cpp submit_times.cpp total_row.cpp text_reader.cpp utf16.cpp
  alibaba_gpu.cpp alibaba_graph.cpp alibaba_instances.cpp alibaba_machines.cpp alibaba_tasks.cpp kubectl.cpp load.cpp
  native_reader.cpp native_writer.cpp outages.cpp slurm.cpp swf.cpp
  alibaba_statistics.cpp drs_case.cpp estimates.cpp families.cpp generator.cpp selection.cpp sizing.cpp statistics.cpp
  workload.cpp)
target_link_libraries(fedsched_traces PUBLIC fedsched::common PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
