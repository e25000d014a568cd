# Linked statically, so that the driver needs only glibc. Debian's and Ubuntu's archives go into a shared library as
# long as their symbols stay local to it; elsewhere they may not, and the shared libraries serve.
include(CheckSourceCompiles)
include(CMakePushCheckState)
find_path(ZSTD_INCLUDE_DIR zstd.h)
find_path(LZ4_INCLUDE_DIR lz4.h)
if(NOT ZSTD_INCLUDE_DIR OR NOT LZ4_INCLUDE_DIR)
  message(FATAL_ERROR "The CPU driver needs zstd and lz4. "
    "On Debian or Ubuntu, install libzstd-dev and liblz4-dev, or run scripts/setup.")
endif()
find_library(ZSTD_ARCHIVE libzstd.a)
find_library(LZ4_ARCHIVE liblz4.a)
if(ZSTD_ARCHIVE AND LZ4_ARCHIVE)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared -Wl,-z,text,--exclude-libs,ALL,-u,ZSTD_decompress,-u,LZ4_decompress_safe)
  set(CMAKE_REQUIRED_LIBRARIES ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE})
  check_source_compiles(C "int main(void) { return 0; }" DECOMPRESSOR_ARCHIVES_ARE_PIC)
  cmake_pop_check_state()
endif()
if(DECOMPRESSOR_ARCHIVES_ARE_PIC)
  set(decompressors ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE})
else()
  find_library(ZSTD_LIBRARY zstd REQUIRED)
  find_library(LZ4_LIBRARY lz4 REQUIRED)
  set(decompressors ${ZSTD_LIBRARY} ${LZ4_LIBRARY})
endif()

opencudart_part(cpu_ptx
  body.cpp constant_expression.cpp declaration.cpp lexer.cpp linker.cpp module.cpp operand_parser.cpp scopes.cpp
  variable.cpp
  images/assembler_options.cpp images/container.cpp images/cubin.cpp images/decompress.cpp images/host_objects.cpp
  passes/block_order.cpp passes/register_packing.cpp)
opencudart_precompile(cpu_ptx)
target_include_directories(cpu_ptx SYSTEM PUBLIC ${ZSTD_INCLUDE_DIR} ${LZ4_INCLUDE_DIR})
target_link_libraries(cpu_ptx PUBLIC opencudart_base ${decompressors})

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_ptx_tests
    SOURCES tests/container_test.cpp tests/limits_test.cpp tests/lowering_test.cpp tests/parser_test.cpp
            tests/properties.cpp tests/seeded_test.cpp
    LIBRARIES cpu_ptx)
  target_compile_definitions(cpu_ptx_tests PRIVATE SPECIMEN="${CMAKE_CURRENT_SOURCE_DIR}/tests/specimen.ptx")
endif()
