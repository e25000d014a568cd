# It is in every process of a run, the shells too, so it needs only libc and is never instrumented.
add_library(opencudart_preload SHARED
  address_sanitizer.cpp immediate_exit.cpp redirections.cpp start.cpp version_choice.cpp)
target_link_libraries(opencudart_preload PRIVATE opencudart_conventions ${CMAKE_DL_LIBS})
target_compile_options(opencudart_preload PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(opencudart_preload PRIVATE -fno-sanitize=all LINKER:-z,initfirst,-z,now)
opencudart_guest_library(opencudart_preload ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(opencudart_preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR})
