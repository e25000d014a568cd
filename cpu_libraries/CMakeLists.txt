# cuBLAS and its like, for the CPU driver.

set(OPENCUDART_LIBRARY_HEADERS "" CACHE PATH
  "A folder with the headers of cuBLAS and the other libraries, if the toolkit lacks them")
set(search_path ${OPENCUDART_LIBRARY_HEADERS} ${OPENCUDART_CPU_DRIVER_INCLUDE_DIRS})
add_custom_target(cpu_libraries)

opencudart_part(cpu_library_common common/call.cpp common/elements.cpp common/work.cpp)
target_include_directories(cpu_library_common SYSTEM BEFORE PUBLIC ${search_path})
target_link_libraries(cpu_library_common PUBLIC opencudart_base opencudart_cpu_driver)

add_subdirectory(numerics)

# cpu_library(NAME [HEADERS ...] [NUMERICS] [UNVERSIONED] VERSIONS ... SOURCES ...): libNAME.so.VERSION for each
# version, which are CUDA 12's and then CUDA 13's unless one serves both. The target cpu_NAME is the last.
#
# It exports every name in names.txt. Those that the sources do not define return "not supported".
function(cpu_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NUMERICS;UNVERSIONED" "" "HEADERS;VERSIONS;SOURCES")
  foreach(header IN LISTS arg_HEADERS)
    unset(found)
    find_path(found ${header} PATHS ${search_path} NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(NOT found)
      message(WARNING "lib${name} is left out, for there is no ${header}. scripts/build fetches what it needs.")
      return()
    endif()
  endforeach()
  if(arg_NUMERICS AND NOT TARGET opencudart_numerics)
    message(WARNING "lib${name} is left out, for there is no OpenBLAS. On Debian or Ubuntu, run scripts/setup.")
    return()
  endif()

  # The version script hides all but those names.
  add_library(cpu_${name}_objects OBJECT ${arg_SOURCES})
  target_link_libraries(cpu_${name}_objects PUBLIC cpu_library_common $<$<BOOL:${arg_NUMERICS}>:cpu_library_numerics>)
  target_compile_options(cpu_${name}_objects PRIVATE -ffunction-sections -fdata-sections)

  file(READ names.txt names)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS names.txt)
  string(REGEX REPLACE "([A-Za-z0-9_]+)" "ABSENT(\\1)" absent "${names}")
  string(REGEX REPLACE "([A-Za-z0-9_]+)" "\\1;" exported "${names}")
  file(CONFIGURE OUTPUT absent.inc CONTENT "@absent@" @ONLY)
  list(GET arg_VERSIONS -1 newest)
  foreach(version IN LISTS arg_VERSIONS)
    set(target cpu_${name})
    set(major 13)
    if(NOT version EQUAL newest)
      set(target cpu_${name}_${version})
      set(major 12)
    endif()
    set(node lib${name}.so.${version})
    if(arg_UNVERSIONED)
      set(node "")
    endif()
    file(CONFIGURE OUTPUT ${target}.map CONTENT "@node@ {\nglobal:\n@exported@local: *;\n};\n" @ONLY)
    add_library(${target} SHARED ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/absent_functions.c)
    target_compile_definitions(${target} PRIVATE OPENCUDART_CUDA_MAJOR=${major})
    target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${target} PRIVATE cpu_${name}_objects)
    opencudart_guest_library(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    set_target_properties(${target} PROPERTIES
      PREFIX "" OUTPUT_NAME lib${name} SUFFIX .so.${version} LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR}/cpu
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
    add_dependencies(cpu_libraries ${target})
    if(OPENCUDART_INSTALL)
      install(TARGETS ${target} DESTINATION lib/opencudart/cpu)
    endif()
  endforeach()
endfunction()

# cpu_library_test(NAME SOURCES ... LIBRARIES ...), unless the first of the libraries has been left out.
function(cpu_library_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  list(GET arg_LIBRARIES 0 library)
  if(TARGET ${library} AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
    opencudart_unit_test(${name} SOURCES ${arg_SOURCES} LIBRARIES ${arg_LIBRARIES} opencudart_cpu_driver)
    target_include_directories(${name} SYSTEM PRIVATE ${search_path})
    # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
    target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  endif()
endfunction()

foreach(library blas blaslt dnn fft nccl nvml rand solver sparse)
  add_subdirectory(${library})
endforeach()
