# unit/LAYER_topic.c is a cmocka program and tools/LAYER_name.c a driver for pytest.
# Each links the layer that its name starts with.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

foreach(folder unit tools)
  add_custom_target(${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX MATCH "^[a-z]+" layer ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hw_${layer} PkgConfig::CMOCKA Threads::Threads)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${folder})
    add_dependencies(${folder} ${name})
  endforeach()
endforeach()
