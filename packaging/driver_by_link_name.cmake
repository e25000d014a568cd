# A wheel cannot hold a link, and a copy of the CPU driver would be a second driver. Its libcuda.so is therefore an
# ELF filter: the linker finds the driver's symbols and SONAME in it, and the loader sends every use to the driver.
set(filter_source ${CMAKE_CURRENT_BINARY_DIR}/driver_filter.c)
add_custom_command(OUTPUT ${filter_source}
  COMMAND ${CMAKE_NM} --dynamic --defined-only --format=posix $<TARGET_FILE:opencudart_cpu_driver>
    | sed -n "s/^\\(cu[^ ]*\\) T .*/void \\1(void) {}/p" > ${filter_source}
  DEPENDS opencudart_cpu_driver VERBATIM)
add_library(opencudart_driver_filter MODULE ${filter_source})
target_link_options(opencudart_driver_filter PRIVATE LINKER:-soname,libcuda.so.1 "LINKER:--filter,\$ORIGIN/libcuda.so.1")
set_target_properties(opencudart_driver_filter PROPERTIES OUTPUT_NAME cuda)

if(SKBUILD)
  install(TARGETS opencudart_cpu_driver LIBRARY DESTINATION lib/opencudart/cpu NAMELINK_SKIP)
  install(TARGETS opencudart_driver_filter DESTINATION lib/opencudart/cpu)
else()
  install(TARGETS opencudart_cpu_driver DESTINATION lib/opencudart/cpu)
endif()
