# How every part of the project is compiled, and how a library that lives in other people's processes is linked.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The build tree has the shape of an installed prefix.
set(OPENCUDART_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib/opencudart)

# Include paths and warnings. Headers are named from the project's root: "runtime/core/refusal.hpp".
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

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # So that text sorts, and arithmetic rounds, as on x86-64.
  target_compile_options(opencudart_conventions INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:-fsigned-char;-ffp-contract=off>")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Fmt.cmake)

# opencudart_precompile(TARGET [HEADERS...]): most of a file's time goes into headers that its neighbours use too. Only
# other people's headers belong here, so that an edit of ours rebuilds no more than it must.
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON does without, and shows a missing #include.
function(opencudart_precompile target)
  foreach(header algorithm array atomic chrono functional map memory mutex optional ranges set span string unordered_map
                 variant vector ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# opencudart_hot_sources(SOURCES... FLAGS ...): files that an optimised build compiles with more flags.
function(opencudart_hot_sources)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "FLAGS")
  if(CMAKE_BUILD_TYPE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    set_property(SOURCE ${arg_UNPARSED_ARGUMENTS} APPEND PROPERTY COMPILE_OPTIONS ${arg_FLAGS})
    # g++ would take the optimisation level from the precompiled header, in silence.
    set_property(SOURCE ${arg_UNPARSED_ARGUMENTS} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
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
