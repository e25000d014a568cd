# The CUDA toolkits whose headers the runtime is built against. A build serves one, and a sub-build of the same
# project serves the second. This sets, whether or not there is an nvcc:
#
#   CUDAToolkit_INCLUDE_DIRS, CUDAToolkit_VERSION_MAJOR, CUDAToolkit_VERSION_MINOR    of this build's toolkit
#   OPENCUDART_RELEASE                  its major and minor version: 13.0
#   OPENCUDART_MAJORS                   the folders of lib/opencudart that get a runtime, this build's first: 13;12
#   OPENCUDART_CPU_DRIVER_INCLUDE_DIRS  CUDA 13's headers, of either toolkit; without them there is no CPU driver
#   OPENCUDART_IS_SECOND_BUILD          true in the sub-build, which makes a runtime and its conformance cases only

set(OPENCUDART_TOOLKIT "" CACHE STRING
  "A CUDA toolkit's root, or folders that hold its headers (default: the toolkit that CMake finds)")
set(OPENCUDART_SECOND_TOOLKIT "" CACHE STRING "Likewise, a toolkit of the other major version, to serve as well")

set(opencudart_oldest_release 12.9)
set(opencudart_newest_release 13.5)
set(opencudart_how_to_get_one
  "`scripts/toolkit ${opencudart_newest_release}` (or ${opencudart_oldest_release}) fetches NVIDIA's headers and prints a folder for -DOPENCUDART_TOOLKIT.")

# opencudart_find_package(NAME PACKAGE [ARGUMENTS...]): find_package, which stops by naming the Debian package.
macro(opencudart_find_package name package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} is missing. On Debian or Ubuntu, install ${package}, or run scripts/setup.")
  endif()
endmacro()

# opencudart_release_sources(TARGET CUDA12 ... CUDA13_0 ... CUDA13_1 ...): adds the files that are for
# CUDA 12 alone, or for a release of 13 and those after it.
function(opencudart_release_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 for "" "" "CUDA12;CUDA13_0;CUDA13_1;CUDA13_2;CUDA13_3;CUDA13_4")
  if(CUDAToolkit_VERSION_MAJOR EQUAL 12)
    target_sources(${target} PRIVATE ${for_CUDA12})
  else()
    foreach(minor RANGE ${CUDAToolkit_VERSION_MINOR})
      target_sources(${target} PRIVATE ${for_CUDA13_${minor}})
    endforeach()
  endif()
endfunction()

# Sets PREFIX_includes, PREFIX_major and PREFIX_minor. NVIDIA's packages spread the headers over three folders.
function(opencudart_read_toolkit prefix folders)
  set(includes "")
  foreach(header cuda_runtime_api.h crt/host_defines.h cuda_profiler_api.h)
    unset(include)
    find_path(include ${header} PATHS ${folders} PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include
      NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(NOT include)
      message(FATAL_ERROR "The CUDA toolkit in ${folders} has no ${header}. ${opencudart_how_to_get_one}")
    endif()
    list(APPEND includes ${include})
  endforeach()
  list(REMOVE_DUPLICATES includes)

  list(GET includes 0 first)
  file(STRINGS ${first}/cuda_runtime_api.h definition REGEX "^#define CUDART_VERSION +[0-9]+")
  string(REGEX MATCH "[0-9]+" number "${definition}")
  math(EXPR major "0${number} / 1000")
  math(EXPR minor "0${number} % 1000 / 10")
  if(${major}.${minor} VERSION_LESS opencudart_oldest_release OR major GREATER 13)
    message(FATAL_ERROR "The CUDA toolkit in ${folders} is ${major}.${minor}, and opencudart is built against "
      "${opencudart_oldest_release} or 13.x. ${opencudart_how_to_get_one}")
  elseif(${major}.${minor} VERSION_GREATER opencudart_newest_release)
    message(WARNING "CUDA ${major}.${minor} is newer than ${opencudart_newest_release}, so the runtime will lack its "
      "new functions. scripts/new-in-release lists them.")
  endif()
  set(${prefix}_includes ${includes} PARENT_SCOPE)
  set(${prefix}_major ${major} PARENT_SCOPE)
  set(${prefix}_minor ${minor} PARENT_SCOPE)
endfunction()

# Tests need a whole toolkit, and the libraries alone need only its headers.
if(OPENCUDART_TOOLKIT AND OPENCUDART_BUILD_TESTS)
  find_program(CUDAToolkit_NVCC_EXECUTABLE nvcc PATHS ${OPENCUDART_TOOLKIT} PATH_SUFFIXES bin NO_DEFAULT_PATH)
  if(NOT CUDAToolkit_NVCC_EXECUTABLE)
    message(FATAL_ERROR "The tests need nvcc, and ${OPENCUDART_TOOLKIT} has none. Use -DOPENCUDART_BUILD_TESTS=OFF, "
      "or the folder that `scripts/toolkit --nvcc ${opencudart_newest_release}` prints.")
  endif()
  set(CUDAToolkit_ROOT ${OPENCUDART_TOOLKIT})
endif()
if(OPENCUDART_BUILD_TESTS OR NOT OPENCUDART_TOOLKIT)
  # Debian 12's CMake fails on a toolkit without nvToolsExt, if the project asks for 3.25.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(FATAL_ERROR "No CUDA toolkit was found. Install one, or name it in -DCUDAToolkit_ROOT. With "
      "-DOPENCUDART_BUILD_TESTS=OFF its headers are enough: ${opencudart_how_to_get_one}")
  endif()
endif()
if(OPENCUDART_TOOLKIT)
  opencudart_read_toolkit(first "${OPENCUDART_TOOLKIT}")
else()
  opencudart_read_toolkit(first "${CUDAToolkit_INCLUDE_DIRS}")
endif()

set(CUDAToolkit_INCLUDE_DIRS ${first_includes})
set(CUDAToolkit_VERSION_MAJOR ${first_major})
set(CUDAToolkit_VERSION_MINOR ${first_minor})
set(OPENCUDART_RELEASE ${first_major}.${first_minor})
set(OPENCUDART_MAJORS ${first_major})
set(OPENCUDART_CPU_DRIVER_INCLUDE_DIRS "")
if(first_major EQUAL 13)
  set(OPENCUDART_CPU_DRIVER_INCLUDE_DIRS ${first_includes})
endif()
message(STATUS "opencudart: libcudart.so.${first_major} for CUDA ${OPENCUDART_RELEASE}")

# NVIDIA's interop headers include these. No library of theirs is linked.
find_path(OPENCUDART_GL_INCLUDE_DIR GL/gl.h)
find_path(OPENCUDART_EGL_INCLUDE_DIR EGL/egl.h)
find_path(OPENCUDART_VDPAU_INCLUDE_DIR vdpau/vdpau.h)
if(NOT (OPENCUDART_GL_INCLUDE_DIR AND OPENCUDART_EGL_INCLUDE_DIR AND OPENCUDART_VDPAU_INCLUDE_DIR))
  message(FATAL_ERROR "The runtime needs the headers of OpenGL, EGL and VDPAU. "
    "On Debian or Ubuntu, install libgl-dev, libegl-dev and libvdpau-dev, or run scripts/setup.")
endif()

if(NOT OPENCUDART_SECOND_TOOLKIT)
  return()
endif()

opencudart_read_toolkit(second "${OPENCUDART_SECOND_TOOLKIT}")
if(second_major EQUAL first_major)
  message(FATAL_ERROR "Both toolkits are CUDA ${first_major}, and there is one libcudart.so.${first_major}. "
    "OPENCUDART_SECOND_TOOLKIT must be of the other major version.")
endif()
list(APPEND OPENCUDART_MAJORS ${second_major})
if(second_major EQUAL 13)
  set(OPENCUDART_CPU_DRIVER_INCLUDE_DIRS ${second_includes})
endif()

find_program(second_nvcc nvcc PATHS ${OPENCUDART_SECOND_TOOLKIT} PATH_SUFFIXES bin NO_DEFAULT_PATH NO_CACHE)
if(OPENCUDART_BUILD_TESTS AND second_nvcc)
  set(second_tests ON)
else()
  set(second_tests OFF)
endif()
message(STATUS
  "opencudart: libcudart.so.${second_major} for CUDA ${second_major}.${second_minor} (its tests: ${second_tests})")

# The sub-build is a build tree like any other, whose lib is this one's.
set(second_tree ${PROJECT_BINARY_DIR}/cuda${second_major})
file(MAKE_DIRECTORY ${second_tree} ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ../lib ${second_tree}/lib SYMBOLIC)

set(second_settings "")
foreach(name BUILD_TYPE TOOLCHAIN_FILE SYSROOT PREFIX_PATH INSTALL_PREFIX INSTALL_LIBDIR MAKE_PROGRAM AR NM OBJCOPY
             C_COMPILER C_FLAGS C_COMPILER_LAUNCHER CXX_COMPILER CXX_FLAGS CXX_COMPILER_LAUNCHER
             CUDA_ARCHITECTURES CUDA_COMPILER_LAUNCHER EXE_LINKER_FLAGS MODULE_LINKER_FLAGS SHARED_LINKER_FLAGS)
  if(CMAKE_${name})
    list(APPEND second_settings "-DCMAKE_${name}:STRING=${CMAKE_${name}}")
  endif()
endforeach()
foreach(name fmt_DIR spdlog_DIR OPENCUDART_GL_INCLUDE_DIR OPENCUDART_EGL_INCLUDE_DIR OPENCUDART_VDPAU_INCLUDE_DIR)
  if(${name})
    list(APPEND second_settings "-D${name}:PATH=${${name}}")
  endif()
endforeach()

set(second_folder ${PROJECT_BINARY_DIR}/lib/opencudart/${second_major})
include(ExternalProject)
ExternalProject_Add(opencudart_second_runtime
  SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${second_tree} PREFIX ${second_tree}/steps
  CMAKE_ARGS --log-level=WARNING --no-warn-unused-cli
  CMAKE_CACHE_ARGS ${second_settings} -DOPENCUDART_IS_SECOND_BUILD:BOOL=ON -DOPENCUDART_WERROR:BOOL=${OPENCUDART_WERROR}
                   -DOPENCUDART_SANITIZER:STRING=${OPENCUDART_SANITIZER}
                   -DOPENCUDART_BUILD_TESTS:BOOL=${second_tests} "-DOPENCUDART_TOOLKIT:STRING=${OPENCUDART_SECOND_TOOLKIT}"
  BUILD_COMMAND ${CMAKE_COMMAND} --build ${second_tree} --target opencudart_for_one_toolkit
  BUILD_BYPRODUCTS ${second_folder}/libcudart.so.${second_major} ${second_folder}/libcudart.so
                   ${second_folder}/libcudart_static.a
  BUILD_ALWAYS ON USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
