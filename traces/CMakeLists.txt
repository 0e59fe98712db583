find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

fedsched_folder(traces
  text/csv.cpp text/decimal_marks.cpp text/file_stream.cpp text/header.cpp formats/sacct_row.cpp text/submit_times.cpp text/total_row.cpp text/text_reader.cpp text/utf16.cpp
  formats/alibaba/gpu.cpp formats/alibaba/graph.cpp formats/alibaba/instances.cpp formats/alibaba/machines.cpp formats/alibaba/tasks.cpp formats/kubectl.cpp load.cpp
  formats/native_reader.cpp formats/native_writer.cpp outages.cpp formats/slurm.cpp formats/swf.cpp
  synthetic/alibaba_statistics.cpp synthetic/drs_case.cpp estimates.cpp synthetic/families.cpp synthetic/generator.cpp selection.cpp sizing.cpp statistics.cpp
  workload.cpp)
target_link_libraries(fedsched_traces PUBLIC fedsched::common PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
