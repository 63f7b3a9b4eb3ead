# unit/LAYER_topic.c is a cmocka program, tools/LAYER_name.c a driver for pytest, and
# fuzz/LAYER_input.c a libFuzzer target. Each links the layer that its name starts with.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(hw_programs folder)
  add_custom_target(${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX MATCH "^[a-z]+" layer ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hw_${layer} PkgConfig::CMOCKA Threads::Threads ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${folder})
    add_dependencies(${folder} ${name})
  endforeach()
endfunction()

hw_programs(unit)
hw_programs(tools)

if(HW_FUZZ)
  hw_programs(fuzz -fsanitize=fuzzer)
  foreach(version 4 5)
    set(seed seed_dwarf_${version})
    add_executable(${seed} workloads/symbols_main.c workloads/symbols_other.c)
    target_compile_options(${seed} PRIVATE -w -gdwarf-${version}
                           -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=/src -fdebug-compilation-dir=/)
    add_dependencies(symbols_binary ${seed})
    target_compile_definitions(symbols_binary PRIVATE SEED_DWARF_${version}="$<TARGET_FILE:${seed}>")
  endforeach()
endif()
