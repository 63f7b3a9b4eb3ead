# unit/TOPIC/LAYER_name.c is a cmocka program, tools/LAYER_name.c a driver for pytest, and
# fuzz/LAYER_input.c a libFuzzer target. Each links the layer that its name starts with.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(hw_programs folder)
  add_custom_target(${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX MATCH "^[a-z]+" layer ${name})
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE unit/support)
    target_compile_definitions(${name} PRIVATE HW_INSIDE_PROFILE)
    target_link_libraries(${name} PRIVATE hw_${layer} PkgConfig::CMOCKA Threads::Threads ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${folder})
    add_dependencies(${folder} ${name})
  endforeach()
endfunction()

add_library(hw_wire ALIAS hw_base) # wire is only headers, and every test needs base.
hw_programs(unit)
target_compile_definitions(result_file PRIVATE HW_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
target_compile_definitions(analysis_merge PRIVATE HW_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
target_link_options(analysis_at_once PRIVATE -Wl,--wrap=hw_work_on_both)
hw_programs(tools)

# A program for symbols_binary to start from, which it finds by the macro NAME. It is never run.
function(hw_seed_program name debug_flag)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -w ${debug_flag} -fdebug-compilation-dir=/
                         -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=/src)
  target_link_options(${name} PRIVATE -Wl,--unresolved-symbols=ignore-all)
  add_dependencies(symbols_binary ${name})
  target_compile_definitions(symbols_binary PRIVATE ${name}="$<TARGET_FILE:${name}>")
endfunction()

if(HW_FUZZ)
  hw_programs(fuzz -fsanitize=fuzzer)
  hw_seed_program(SEED_DWARF_4 -gdwarf-4 workloads/symbols/symbols_main.c
                  workloads/symbols/symbols_other.c)
  hw_seed_program(SEED_DWARF_5 -gdwarf-5 workloads/symbols/symbols_main.c
                  workloads/symbols/symbols_other.c)
  hw_seed_program(SEED_LOCKS -g workloads/symbols/static_locks.c)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/workloads/symbols/pdb_program.cpp)
  add_custom_command(OUTPUT seed.pdb DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_C_COMPILER} --target=x86_64-pc-windows-msvc -O2 -g -gcodeview -fno-rtti
            -c ${source} -o seed.obj
    COMMAND lld-link /nodefaultlib /dll /noentry /debug /brepro seed.obj)
  target_sources(symbols_pdb PRIVATE seed.pdb)
  target_compile_definitions(symbols_pdb PRIVATE SEED_PDB="${CMAKE_CURRENT_BINARY_DIR}/seed.pdb")
endif()
