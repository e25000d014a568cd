# Compiles through ccache, where it is installed and no other launcher is named.

find_program(OPENCUDART_CCACHE ccache DOC "The compiler cache; OFF does without")
if(NOT OPENCUDART_CCACHE OR NOT PROJECT_IS_TOP_LEVEL OR CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

# ccache serves precompiled headers only with these. The base folder lets checkouts share their results, and the depend
# mode spares each miss a run of the preprocessor.
set(launcher env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  CCACHE_DEPEND=1 CCACHE_INODECACHE=1 CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${OPENCUDART_CCACHE})
foreach(language C CXX CUDA)
  set(CMAKE_${language}_COMPILER_LAUNCHER ${launcher})
endforeach()
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
