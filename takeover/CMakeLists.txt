find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "xxHash was not found. On Debian or Ubuntu, install libxxhash-dev.")
endif()

opencudart_part(opencudart_inspect
  inspect/archive.cpp inspect/entry_points.cpp inspect/known_releases.cpp inspect/linkage.cpp inspect/plan.cpp
  inspect/release.cpp)
target_link_libraries(opencudart_inspect PUBLIC opencudart_base)
target_include_directories(opencudart_inspect SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
opencudart_precompile(opencudart_inspect filesystem)

add_library(opencudart_takeover SHARED
  load/code_patch.cpp load/dynamic_section.cpp load/hooks.cpp load/loaded_files.cpp load/rebind.cpp load/redirect.cpp
  load/substitute.cpp load/cpu/commands.cpp load/cpu/libraries.cpp load/cpu/nvjitlink.cpp load/cpu/nvrtc.cpp
  load/cpu/packages.cpp)
opencudart_hide_symbols(opencudart_takeover)
target_link_libraries(opencudart_takeover PRIVATE opencudart_inspect)
opencudart_guest_library(opencudart_takeover ${CMAKE_CURRENT_SOURCE_DIR}/load/exports.map)
set_target_properties(opencudart_takeover PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR})

file(GLOB releases CONFIGURE_DEPENDS releases/${CMAKE_SYSTEM_PROCESSOR}/*.txt)
# A file's symbols are trusted if they have every function of its major version's oldest record, on either processor.
list(APPEND releases releases/x86_64/12.0.107.txt)
file(COPY ${releases} DESTINATION ${OPENCUDART_LIBRARY_DIR}/releases)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${releases})

if(OPENCUDART_BUILD_TESTS AND TARGET opencudart_cpu_driver)
  opencudart_unit_test(takeover_unit_tests SOURCES tests/release_test.cpp LIBRARIES opencudart_inspect)
  target_compile_definitions(takeover_unit_tests PRIVATE OPENCUDART_RELEASES="${OPENCUDART_LIBRARY_DIR}/releases")
  opencudart_command_test(takeover_tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
endif()
