find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND)
  message(FATAL_ERROR "nlohmann-json was not found. On Debian or Ubuntu, install nlohmann-json3-dev.")
endif()

# g++ keeps libbacktrace among its own files.
find_library(BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_path(BACKTRACE_INCLUDE_DIR backtrace-supported.h HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
if(NOT BACKTRACE_LIBRARY OR NOT BACKTRACE_INCLUDE_DIR)
  message(FATAL_ERROR "libbacktrace was not found. Debian's and Ubuntu's g++ bring it. "
                      "Elsewhere, install it and set BACKTRACE_LIBRARY and BACKTRACE_INCLUDE_DIR.")
endif()

target_sources(opencudart_runtime PRIVATE
  call.cpp
  diagnosis.cpp
  flags.cpp
  function.cpp
  graph_memory.cpp
  kernel_handles.cpp
  launch_history.cpp
  ledger.cpp
  observation.cpp
  observer.cpp
  output.cpp
  report.cpp
  resources.cpp
  size_limit.cpp
  stack.cpp
  text.cpp
  timeline_file.cpp
  toolbox.cpp
  tools/blame.cpp
  tools/bookkeeper.cpp
  tools/device_clock.cpp
  tools/explain.cpp
  tools/graph_bookkeeper.cpp
  tools/injector.cpp
  tools/last_words.cpp
  tools/leaks.cpp
  tools/stats.cpp
  tools/timeline.cpp
  tools/trace.cpp
  unread_errors.cpp
  work.cpp
)
target_link_libraries(opencudart_runtime PUBLIC ${BACKTRACE_LIBRARY} PRIVATE nlohmann_json::nlohmann_json)

# Searched last, since the folder may hold one compiler's own headers.
set_property(SOURCE stack.cpp TARGET_DIRECTORY opencudart_runtime PROPERTY COMPILE_OPTIONS -idirafter${BACKTRACE_INCLUDE_DIR})
set_property(SOURCE tools/timeline.cpp TARGET_DIRECTORY opencudart_runtime PROPERTY COMPILE_DEFINITIONS JSON_NO_IO)

if(OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  add_subdirectory(tests)
endif()
