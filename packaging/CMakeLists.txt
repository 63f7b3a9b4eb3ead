# What lets other projects find hotwait.h, the manual, and the packages. No installed file holds the
# prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

add_library(hw_header INTERFACE)
set_target_properties(hw_header PROPERTIES EXPORT_NAME hotwait)
install(TARGETS hw_header EXPORT hotwait-config INCLUDES DESTINATION include)
install(EXPORT hotwait-config NAMESPACE hotwait:: DESTINATION share/cmake/hotwait)
write_basic_package_version_file(hotwait-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hotwait-config-version.cmake
        DESTINATION share/cmake/hotwait)

configure_file(hotwait.pc.in hotwait.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hotwait.pc DESTINATION share/pkgconfig)

file(READ ../LICENSE licence)
configure_file(copyright.in copyright @ONLY)
install(FILES ../README.md ../CHANGELOG.md ${CMAKE_CURRENT_BINARY_DIR}/copyright
        DESTINATION share/doc/hotwait)
install(DIRECTORY ../docs DESTINATION share/doc/hotwait)

if(CMAKE_VERSION VERSION_LESS 3.19) # It cannot run finish.cmake.
  return()
endif()

set(CPACK_PACKAGE_CONTACT "The hotwait authors <packages@hotwait.invalid>"
    CACHE STRING "The maintainer that packages name")
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
if(HW_DIST_FILES) # What scripts/dist.py adds to the tarball for every Linux.
  install(DIRECTORY ${HW_DIST_FILES}/ DESTINATION .)
  install(DIRECTORY licences DESTINATION share/doc/hotwait)
  set(CPACK_PACKAGE_FILE_NAME hotwait-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
else()
  set(CPACK_PACKAGE_FILE_NAME hotwait-${PROJECT_VERSION}-native-${CMAKE_SYSTEM_PROCESSOR})
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for multithreaded native programs")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/finish.cmake)
set(CPACK_HW_STRIP ${CMAKE_STRIP})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libc6-dbg, libdebuginfod1, xdg-utils")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "hotwait ranks functions by the real time that they cost, so the serial set-up
or the sleep that holds a run up comes first. It also shows source lines,
locks, parallel regions and tasks, and needs no root, no rebuild and no frame
pointers.")
include(CPack)
