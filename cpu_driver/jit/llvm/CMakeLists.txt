# LLVM is linked in and hidden, so that it can live beside a program's own, as numba and Triton have.
find_program(OPENCUDART_LLVM_CONFIG llvm-config-19 DOC "llvm-config of LLVM 19, for the CPU driver's compiler")
if(NOT OPENCUDART_LLVM_CONFIG)
  message(WARNING "LLVM 19 was not found, so the CPU driver will only interpret. On Debian or Ubuntu, install llvm-19-dev.")
  return()
endif()

function(ask_llvm variable)
  execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${OPENCUDART_LLVM_CONFIG} --link-static ${ARGN}
    OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
ask_llvm(headers --includedir)
ask_llvm(archives --libfiles orcjit nativecodegen passes asmparser)

find_library(OPENCUDART_ZLIB_ARCHIVE libz.a REQUIRED)
find_library(OPENCUDART_ZSTD_ARCHIVE libzstd.a REQUIRED)

add_library(opencudart_jit MODULE backend.cpp)
opencudart_hide_symbols(opencudart_jit)
target_include_directories(opencudart_jit SYSTEM PRIVATE ${headers})
target_link_libraries(opencudart_jit PRIVATE ${archives} ${OPENCUDART_ZLIB_ARCHIVE} ${OPENCUDART_ZSTD_ARCHIVE}
  Threads::Threads ${CMAKE_DL_LIBS})
opencudart_guest_library(opencudart_jit ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(opencudart_jit PRIVATE LINKER:--wrap=__cxa_atexit,--wrap=arc4random,--strip-all)
set_target_properties(opencudart_jit PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR}/cpu)
