# The manual page and shell completion, which both come from the command's own options.

set(share ${PROJECT_BINARY_DIR}/share)
set(bash_place bash-completion/completions/opencudart)
set(fish_place fish/vendor_completions.d/opencudart.fish)
# Debian's zsh does not search /usr/share/zsh/site-functions, and no other searches vendor-completions.
set(zsh_place zsh/site-functions/_opencudart zsh/vendor-completions/_opencudart)
foreach(shell bash zsh fish)
  file(READ completion.${shell} ${shell})
  foreach(place IN LISTS ${shell}_place)
    configure_file(completion.${shell} ${share}/${place} COPYONLY)
  endforeach()
endforeach()
configure_file(completion_scripts.hpp.in completion_scripts.hpp @ONLY)

opencudart_part(opencudart_command_usage completion.cpp manual_page.cpp)
target_include_directories(opencudart_command_usage SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opencudart_command_usage PUBLIC opencudart_command_parts CLI11::CLI11)
target_link_libraries(opencudart_command PRIVATE opencudart_command_usage)

set(page man/man1/opencudart.1)
file(MAKE_DIRECTORY ${share}/man/man1)
string(TIMESTAMP date %Y-%m-%d UTC)  # This follows SOURCE_DATE_EPOCH.
# By its target's name, the command runs through CMAKE_CROSSCOMPILING_EMULATOR.
add_custom_command(OUTPUT ${share}/${page}
  COMMAND opencudart_command manual-page ${date} > ${share}/${page} DEPENDS opencudart_command VERBATIM)
add_custom_target(opencudart_manual_page ALL DEPENDS ${share}/${page})

if(OPENCUDART_INSTALL)
  foreach(place ${page} ${bash_place} ${zsh_place} ${fish_place})
    cmake_path(GET place PARENT_PATH folder)
    install(FILES ${share}/${place} DESTINATION share/${folder})
  endforeach()
endif()
