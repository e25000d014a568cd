# What is installed, and the packages that CPack makes of it. The layout is fixed, whatever the distribution's
# custom, because the parts find one another by relative paths. No library goes where the loader would see it.

# The build tree has the same shape, so CMAKE_PREFIX_PATH and PKG_CONFIG_PATH may lead there too.
set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/opencudart)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC RESULT in_source_build)

include(CMakePackageConfigHelpers)
configure_file(opencudartConfig.cmake.in ${package_dir}/opencudartConfig.cmake @ONLY)
write_basic_package_version_file(${package_dir}/opencudartConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${package_dir} DESTINATION lib/cmake)

# NAME.pc and NAME-static.pc. pkg-config's own --static can add libraries, but not change one.
function(opencudart_pkg_config name major)
  set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name})
  set(libraries "-Xlinker -rpath=\${libdir} -lcudart")
  configure_file(opencudart.pc.in ${file}.pc @ONLY)
  set(libraries "-lcudart_static -ldl -lpthread -lrt")
  configure_file(opencudart.pc.in ${file}-static.pc @ONLY)
  install(FILES ${file}.pc ${file}-static.pc DESTINATION lib/pkgconfig)
endfunction()

opencudart_pkg_config(opencudart ${CUDAToolkit_VERSION_MAJOR})
foreach(major IN LISTS OPENCUDART_MAJORS)
  opencudart_pkg_config(opencudart-${major} ${major})
  set(folder ${OPENCUDART_LIBRARY_DIR}/${major})
  install(FILES ${folder}/libcudart.so.${major} ${folder}/libcudart.so ${folder}/libcudart_static.a
    DESTINATION lib/opencudart/${major})
endforeach()

if(TARGET opencudart_cpu_driver)
  include(driver_by_link_name.cmake)
endif()
if(TARGET opencudart_jit)
  install(TARGETS opencudart_jit DESTINATION lib/opencudart/cpu)
endif()
target_sources(opencudart_driver PRIVATE older_cpp_library.cpp)
install(TARGETS opencudart_driver DESTINATION lib/opencudart)
if(OPENCUDART_BUILD_COMMAND)
  install(TARGETS opencudart_command DESTINATION bin)
  install(TARGETS opencudart_interposer opencudart_preload opencudart_takeover DESTINATION lib/opencudart)
  install(DIRECTORY ${OPENCUDART_LIBRARY_DIR}/releases DESTINATION lib/opencudart)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/cli/python DESTINATION lib/opencudart FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/opencudart DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/opencudart)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE NOTICES.txt DESTINATION share/doc/opencudart)
# Debian looks for one file with every copyright and licence.
set(copyright ${CMAKE_CURRENT_BINARY_DIR}/copyright)
file(WRITE ${copyright} "")
foreach(part ${PROJECT_SOURCE_DIR}/LICENSE NOTICES.txt)
  file(READ ${part} text)
  file(APPEND ${copyright} "${text}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
endforeach()
install(FILES ${copyright} DESTINATION share/doc/opencudart)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_FILE_NAME opencudart-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The opencudart authors")
  set(CPACK_PACKAGE_DESCRIPTION [[
libcudart for CUDA 12 and 13 programs, with diagnostics, a driver that runs kernels
on the CPU, and the opencudart command. It does not replace NVIDIA's libraries:
a program uses it only through `opencudart run`, or after relinking.]])
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  if(NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  include(CPack)
endif()

if(OPENCUDART_BUILD_TESTS AND OPENCUDART_BUILD_COMMAND AND TARGET opencudart_cpu_driver)
  opencudart_command_test(install_tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_property(TEST install_tests PROPERTY COST 100)  # The longest test starts first.
endif()
