opencudart_part(opencudart_base
  arch/streaming_copy.cpp arch/vectorised.cpp
  binaries/elf_file.cpp binaries/elf_image.cpp binaries/fat_binary.cpp binaries/image_size.cpp
  binaries/kept_sources.cpp binaries/loaded_objects.cpp binaries/target.cpp
  files/output_file.cpp files/read_file.cpp files/standard_streams.cpp
  findings/finding.cpp findings/kind.cpp findings/log.cpp findings/suppressions.cpp
  interfaces/cpu_device.cpp
  settings/kinds.cpp settings/output_formats.cpp settings/settings.cpp settings/unknown_variables.cpp
  text/driver_error_texts.cpp text/error_texts.cpp text/printable.cpp
  threads/container_limits.cpp)
target_link_libraries(opencudart_base PUBLIC ${CMAKE_DL_LIBS})

if(OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(base_tests
    SOURCES tests/arch_test.cpp tests/container_limits_test.cpp tests/elf_test.cpp tests/kept_sources_test.cpp
            tests/printable_test.cpp
            tests/settings_seeded_test.cpp tests/settings_test.cpp
    LIBRARIES opencudart_base Threads::Threads)
  opencudart_python_test(layer_tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
endif()
