opencudart_part(cpu_device
  array.cpp capture.cpp context.cpp context_lifetime.cpp device_attributes.cpp devices.cpp event.cpp
  executable_graph.cpp files.cpp graph.cpp graph_dot.cpp graph_launch.cpp graph_memory.cpp graph_update.cpp
  image.cpp kernel_call.cpp launch_attributes.cpp log.cpp memory.cpp module.cpp node_planning.cpp occupancy.cpp
  operation.cpp pool.cpp process.cpp refusal.cpp scheduler.cpp sparse_array.cpp state_lock.cpp stream.cpp
  texture.cpp thread_state.cpp transfer.cpp user_object.cpp)
target_link_libraries(cpu_device PUBLIC cpu_execute cpu_memory opencudart_settings Threads::Threads)
