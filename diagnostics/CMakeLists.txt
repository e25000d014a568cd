find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND)
  message(FATAL_ERROR "nlohmann-json was not found. On Debian or Ubuntu, install nlohmann-json3-dev.")
endif()

# g++ keeps libbacktrace among its own files, and Clang links from the same folder.
find_library(BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_path(BACKTRACE_INCLUDE_DIR backtrace-supported.h
  HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include)
if(NOT BACKTRACE_LIBRARY OR NOT BACKTRACE_INCLUDE_DIR)
  message(FATAL_ERROR "libbacktrace was not found. Debian's and Ubuntu's g++ bring it. "
                      "Elsewhere, install it and set BACKTRACE_LIBRARY and BACKTRACE_INCLUDE_DIR.")
endif()

opencudart_part(opencudart_diagnostics
  observer.cpp tool_set.cpp
  events/argument.cpp events/calling_library.cpp events/driver_queries.cpp events/effects.cpp events/kernel_names.cpp
  events/observation.cpp events/printer.cpp events/python_stack.cpp events/resource.cpp events/sizes.cpp
  events/stack.cpp events/text.cpp events/work.cpp
  ledger/graph_memory.cpp ledger/graph_tracker.cpp ledger/ledger.cpp ledger/mapping_tracker.cpp
  ledger/resource_tracker.cpp
  output/crash_handler.cpp output/output.cpp output/report.cpp output/size_limit.cpp output/timeline_file.cpp
  tools/blame.cpp tools/check.cpp tools/device_clock.cpp tools/injector.cpp tools/leaks.cpp tools/stats.cpp
  tools/timeline.cpp tools/trace.cpp
  tools/explain/diagnosis.cpp tools/explain/explain.cpp tools/explain/launch_history.cpp
  tools/explain/unread_errors.cpp)
target_link_libraries(opencudart_diagnostics
  PUBLIC opencudart_driver_layer ${BACKTRACE_LIBRARY} PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog_header_only)
target_compile_options(opencudart_diagnostics PRIVATE -fno-plt -fno-semantic-interposition)
opencudart_precompile(opencudart_diagnostics)

# Searched last, since the folder may hold one compiler's own headers.
set_property(TARGET opencudart_diagnostics APPEND PROPERTY COMPILE_OPTIONS -idirafter${BACKTRACE_INCLUDE_DIR})
set_property(TARGET opencudart_diagnostics APPEND PROPERTY COMPILE_DEFINITIONS JSON_NO_IO)
