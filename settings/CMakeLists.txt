opencudart_part(opencudart_settings kinds.cpp settings.cpp)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(settings_tests SOURCES tests/seeded_test.cpp tests/settings_test.cpp LIBRARIES opencudart_settings)
endif()
