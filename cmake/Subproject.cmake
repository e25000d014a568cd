# The targets that find_package(opencudart) gives, for a project that has our sources inside its own build.

set(public_includes ${PROJECT_SOURCE_DIR}/include ${CUDAToolkit_INCLUDE_DIRS})

target_include_directories(opencudart_cudart SYSTEM INTERFACE ${public_includes})
add_library(opencudart::cudart ALIAS opencudart_cudart)

# The archive is sealed by a script, so to CMake it is a file and not a library of its own making.
add_library(opencudart::cudart_static STATIC IMPORTED GLOBAL)
set_target_properties(opencudart::cudart_static PROPERTIES IMPORTED_LOCATION ${OPENCUDART_STATIC_LIBRARY})
target_include_directories(opencudart::cudart_static INTERFACE ${public_includes})
target_link_libraries(opencudart::cudart_static INTERFACE dl pthread rt)
add_dependencies(opencudart::cudart_static opencudart_cudart_static)

if(OPENCUDART_BUILD_COMMAND)
  add_executable(opencudart::command ALIAS opencudart_command)
endif()
