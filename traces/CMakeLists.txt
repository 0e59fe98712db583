find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

fedsched_folder(traces
  alibaba_gpu.cpp alibaba_graph.cpp alibaba_machines.cpp alibaba_statistics.cpp alibaba_tasks.cpp csv.cpp drs_case.cpp
  estimates.cpp families.cpp file_stream.cpp generator.cpp header.cpp kubectl.cpp load.cpp native_reader.cpp
  native_writer.cpp
  outages.cpp selection.cpp sizing.cpp statistics.cpp swf.cpp text_reader.cpp workload.cpp)
target_link_libraries(fedsched_traces PUBLIC fedsched::common PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
