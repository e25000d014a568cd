target_sources(opencudart_runtime PRIVATE call.cpp observer.cpp trace.cpp)
