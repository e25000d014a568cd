# OPENCUDART_SANITIZER: instruments the host code of the build. scripts/sanitize builds and tests such trees.
# Sets opencudart_sanitizer to address, thread or nothing.

set(OPENCUDART_SANITIZER "" CACHE STRING "address (which includes undefined behaviour) or thread; empty for none")
set(opencudart_sanitizer "")
if(NOT OPENCUDART_SANITIZER)
  return()
endif()

string(STRIP "${OPENCUDART_SANITIZER}" opencudart_sanitizer)
string(TOLOWER "${opencudart_sanitizer}" opencudart_sanitizer)
if(opencudart_sanitizer STREQUAL "address")
  set(runtimes -fsanitize=address -fsanitize=undefined)
  # Callers pass any number as an enumeration through the C ABI, and are owed an error for it.
  set(choices -fno-sanitize=enum -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
elseif(opencudart_sanitizer STREQUAL "thread")
  set(runtimes -fsanitize=thread)
  set(choices -Wno-tsan)  # It ignores the fence with which the CPU driver runs a kernel's membar.
else()
  message(FATAL_ERROR "OPENCUDART_SANITIZER is \"${OPENCUDART_SANITIZER}\", and must be address, thread or empty.")
endif()

foreach(flag IN LISTS runtimes choices ITEMS -fno-omit-frame-pointer)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:${flag}>)
  if(opencudart_sanitizer STREQUAL "address")  # The launch stubs that nvcc writes race on a variable of their own.
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${flag}>)
  endif()
endforeach()
add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-g1>)  # Not for nvcc: a test needs a program with no line table.
# A line table that named the checkout would keep ccache from serving another.
add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.>)
add_link_options("$<HOST_LINK:${runtimes}>")
