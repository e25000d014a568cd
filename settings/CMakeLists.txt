opencudart_part(opencudart_settings
  kinds.cpp output_file.cpp output_formats.cpp settings.cpp standard_streams.cpp unknown_variables.cpp)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(settings_tests SOURCES tests/seeded_test.cpp tests/settings_test.cpp LIBRARIES opencudart_settings)
endif()
