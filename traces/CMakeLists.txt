find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

fedsched_folder(traces)
fedsched_sources(fedsched_traces . estimates load outages selection sizing statistics workload)
fedsched_sources(fedsched_traces formats export_advice native_reader native_starts native_writer philly sacct_record
  sacct_row slurm swf)
fedsched_sources(fedsched_traces formats/kubernetes history list nodes record)
fedsched_sources(fedsched_traces formats/alibaba gpu graph instances machines tasks)
fedsched_sources(fedsched_traces synthetic alibaba_statistics drs_case families generator site)
fedsched_sources(fedsched_traces text csv decimal_marks file_stream header submit_times text_reader total_row utf16)
target_link_libraries(fedsched_traces PUBLIC fedsched::common PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
