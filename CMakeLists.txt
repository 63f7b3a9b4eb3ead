cmake_minimum_required(VERSION 3.18)
project(hotwait VERSION 0.1.0 LANGUAGES C)

option(HW_WERROR "Treat warnings as errors" OFF)
option(HW_SANITIZE "Build everything but the runtime with ASan and UBSan" OFF)
option(HW_SANITIZE_THREADS "Build everything but the runtime with ThreadSanitizer" OFF)
set(HW_SANITIZE_FLAGS -O0 CACHE STRING "More flags for sanitized code; -O0 builds soonest")
option(HW_ISAL "Read compressed debug sections with ISA-L, if it is there" ON)
option(HW_TESTS "Build the unit tests and the tests' tools" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g") # Assertions stay on.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wvla -Wformat=2 -Wno-unused-parameter
                    $<$<BOOL:${HW_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(src include)

add_library(hw_options INTERFACE)
if(HW_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(hw_options INTERFACE ${sanitizers} ${HW_SANITIZE_FLAGS} -g1)
  target_link_options(hw_options INTERFACE ${sanitizers})
  if(CMAKE_C_COMPILER_ID STREQUAL Clang) # Then the same objects serve the fuzz targets.
    set(HW_FUZZ ON)
    add_library(hw_null_plus_zero STATIC tests/null_plus_zero.c)
    target_compile_options(hw_options INTERFACE -fsanitize-coverage=inline-8bit-counters,pc-table
                           -fsanitize-recover=pointer-overflow)
    target_link_libraries(hw_options INTERFACE hw_null_plus_zero
                          -Wl,--wrap=__ubsan_handle_pointer_overflow)
  endif()
elseif(HW_SANITIZE_THREADS)
  target_compile_options(hw_options INTERFACE -fsanitize=thread ${HW_SANITIZE_FLAGS} -g1)
  target_link_options(hw_options INTERFACE -fsanitize=thread)
endif()

# This finds the libraries, and builds what runs inside the profiled program.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
include(cmake/${system}.cmake)

# A layer is the folder src/NAME, built as the static library hw_NAME.
function(hw_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} src/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(NOT name STREQUAL profile) # A result from any system opens on every other.
    list(FILTER sources EXCLUDE REGEX "/(${foreign_folders})/")
  endif()
  if(sources)
    add_library(hw_${name} STATIC ${sources})
    target_link_libraries(hw_${name} PUBLIC hw_options ${ARGN})
  endif()
endfunction()

hw_layer(base ${system_libraries})
hw_layer(binary hw_base ${elf_libraries})
hw_layer(unwind hw_binary)
hw_layer(symbols hw_binary ${capstone} ${zlib} ${zstd} ${IBERTY} ${debug_file_libraries})
hw_layer(result hw_base ${zstd} ${zlib})
hw_layer(naming hw_result hw_symbols)
hw_layer(cpython)
hw_layer(record hw_naming hw_unwind hw_cpython ${recording_libraries})
hw_layer(profile hw_naming)
target_compile_definitions(hw_profile PRIVATE HW_INSIDE_PROFILE)
hw_layer(analysis hw_profile)
# Wide loads of fields that were just stored one by one would stall, in loops over every sample.
foreach(layer profile analysis)
  target_compile_options(hw_${layer} PRIVATE -fno-tree-slp-vectorize)
endforeach()
hw_layer(report hw_analysis)
hw_layer(export hw_report ${zlib})
hw_layer(html hw_report ${zlib})
hw_layer(vtune hw_record hw_report)
hw_layer(cli hw_record hw_report hw_export hw_html hw_vtune)

set(html ${CMAKE_SOURCE_DIR}/src/html)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${html}/page/*.js ${html}/page/*.css)
add_custom_command(OUTPUT assets.c DEPENDS ${assets} ${html}/embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${html}/page -DOUTPUT=assets.c -P ${html}/embed.cmake)
target_sources(hw_html PRIVATE assets.c)

add_executable(hotwait src/cli/main.c)
target_compile_definitions(hotwait PRIVATE HW_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotwait PRIVATE hw_cli)
add_dependencies(hotwait ${companions})
if(WIN32) # scripts/windows.py makes the zip.
  return()
endif()

install(TARGETS hotwait DESTINATION bin)
install(FILES include/hotwait.h DESTINATION include)
install(TARGETS ${companions} DESTINATION lib/hotwait)

# Those programs of `make bench` that use our layers.
foreach(name result_large unwind_speed)
  string(REGEX MATCH "^[a-z]+" layer ${name})
  add_executable(${name} EXCLUDE_FROM_ALL bench/inside/${name}.c)
  target_link_libraries(${name} PRIVATE hw_${layer})
endforeach()

add_subdirectory(src/manual)
add_subdirectory(packaging)

if(HW_TESTS)
  add_subdirectory(tests)
endif()
