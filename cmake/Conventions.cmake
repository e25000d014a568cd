# How every part of the project is compiled, and how a library that lives in other people's processes is linked.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The build tree has the shape of an installed prefix.
set(OPENCUDART_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib/opencudart)

# Include paths and warnings. Headers are named from the project's root: "runtime/core/status.hpp".
add_library(opencudart_conventions INTERFACE)
target_include_directories(opencudart_conventions INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(opencudart_conventions SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(opencudart_conventions INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<BOOL:${OPENCUDART_WERROR}>:$<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER 13 AND fmt_VERSION VERSION_LESS 10)
  # g++ 13 imagines overflows in fmt 9's buffers, and warns even though they are in a system header.
  target_compile_options(opencudart_conventions INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-array-bounds;-Wno-stringop-overflow>")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Fmt.cmake)

# Most of a file's time goes into the headers and templates that its neighbours use too, so a target's C++ files are
# compiled in units: one for its own folder, and one for all that is below each subfolder.
# -DCMAKE_UNITY_BUILD=OFF compiles them one by one.
function(opencudart_compile_by_folder directory)
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    opencudart_compile_by_folder(${subdirectory})
  endforeach()

  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(LENGTH sources count)
    if(count LESS 2)
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${directory} OUTPUT_VARIABLE relative)
      set(folder top)
      if(relative MATCHES "^([a-z0-9_]+)/")
        set(folder ${CMAKE_MATCH_1})
      endif()
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${folder})
    endforeach()
  endforeach()
endfunction()

if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
  cmake_language(DEFER CALL opencudart_compile_by_folder ${PROJECT_SOURCE_DIR})
endif()

# opencudart_compile_alone(SOURCES...): for a file whose private names or macros clash with a neighbour's, or that has a
# gnu::flatten function, which would swallow the neighbours' code.
function(opencudart_compile_alone)
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# opencudart_hot_sources(SOURCES... [FLAGS ...]): where speed counts, these stay units of their own, so that what is
# inlined into them does not depend on their neighbours.
function(opencudart_hot_sources)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "FLAGS")
  if(CMAKE_BUILD_TYPE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    opencudart_compile_alone(${arg_UNPARSED_ARGUMENTS})
    set_property(SOURCE ${arg_UNPARSED_ARGUMENTS} APPEND PROPERTY COMPILE_OPTIONS ${arg_FLAGS})
  endif()
endfunction()

# opencudart_hide_symbols(TARGET): compile a part of the product so that the linker keeps only what is used.
function(opencudart_hide_symbols target)
  target_link_libraries(${target} PUBLIC opencudart_conventions opencudart_fmt)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# opencudart_part(NAME SOURCES...): a folder of the product, as a static library.
function(opencudart_part name)
  add_library(${name} STATIC ${ARGN})
  opencudart_hide_symbols(${name})
endfunction()

# opencudart_guest_library(TARGET VERSION_SCRIPT): link a shared library so that it needs only glibc, exports
# only what the script names, and is never unmapped while a thread or an exit handler might still run its code.
function(opencudart_guest_library target version_script)
  if(NOT OPENCUDART_SANITIZER)  # A sanitizer must see new, delete, throw and the guards of statics.
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  target_link_options(${target} PRIVATE
    "LINKER:--gc-sections,--as-needed,-Bsymbolic,-z,defs,-z,nodelete,--version-script=${version_script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
endfunction()
