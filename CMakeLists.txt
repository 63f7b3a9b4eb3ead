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

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw>=0.183 libelf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone>=4)
find_library(IBERTY iberty REQUIRED)
if(HW_ISAL)
  pkg_check_modules(ISAL IMPORTED_TARGET libisal)
endif()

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

# A layer is the folder src/NAME, built as the static library hw_NAME.
function(hw_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(sources)
    add_library(hw_${name} STATIC ${sources})
    target_link_libraries(hw_${name} PUBLIC hw_options ${ARGN})
  endif()
endfunction()

hw_layer(base m Threads::Threads ${CMAKE_DL_LIBS})
hw_layer(binary hw_base PkgConfig::DW)
hw_layer(unwind hw_binary)
hw_layer(symbols hw_binary PkgConfig::CAPSTONE PkgConfig::ZLIB PkgConfig::ZSTD ${IBERTY} lzma
         Threads::Threads ${CMAKE_DL_LIBS})
if(HW_ISAL AND ISAL_FOUND)
  target_link_libraries(hw_symbols PUBLIC PkgConfig::ISAL)
  set_source_files_properties(src/symbols/elf/inflate.c PROPERTIES COMPILE_DEFINITIONS HW_HAS_ISAL)
endif()
hw_layer(result hw_base PkgConfig::ZSTD PkgConfig::ZLIB)
hw_layer(naming hw_result hw_symbols Threads::Threads)
hw_layer(cpython)
hw_layer(record hw_naming hw_unwind hw_cpython rt)
hw_layer(profile hw_naming)
target_compile_definitions(hw_profile PRIVATE HW_INSIDE_PROFILE)
hw_layer(analysis hw_profile)
# Wide loads of fields that were just stored one by one would stall, in loops over every sample.
foreach(layer profile analysis)
  target_compile_options(hw_${layer} PRIVATE -fno-tree-slp-vectorize)
endforeach()
hw_layer(report hw_analysis)
hw_layer(export hw_report PkgConfig::ZLIB)
hw_layer(html hw_report PkgConfig::ZLIB)
hw_layer(vtune hw_record hw_report)
hw_layer(cli hw_record hw_report hw_export hw_html hw_vtune)

set(html ${CMAKE_SOURCE_DIR}/src/html)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${html}/page/*.js ${html}/page/*.css)
add_custom_command(OUTPUT assets.c DEPENDS ${assets} ${html}/embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${html}/page -DOUTPUT=assets.c -P ${html}/embed.cmake)
target_sources(hw_html PRIVATE assets.c)

add_library(hw_libc_stub SHARED src/runtime/linux/libc_stub.c)
set_target_properties(hw_libc_stub PROPERTIES NO_SONAME ON)
target_link_options(hw_libc_stub PRIVATE -nostdlib -Wl,-soname,libc.so.6)

# These run inside the profiled program, so they have no sanitizer and bind their symbols at load.
# They must load with any C library, and a signal's relay would upset a shadow stack.
function(hw_guest_library name)
  list(TRANSFORM ARGN PREPEND src/runtime/)
  add_library(${name} MODULE ${ARGN})
  target_compile_options(${name} PRIVATE -O2 -fvisibility=hidden -fasynchronous-unwind-tables
                         -U_FORTIFY_SOURCE -fcf-protection=branch -falign-functions=64)
  target_link_options(${name} PRIVATE -nodefaultlibs -Wl,-z,now -Wl,-z,defs -Wl,-z,nodelete
                      -Wl,-Bsymbolic-functions -Wl,--sort-section=name)
  target_link_libraries(${name} PRIVATE hw_libc_stub)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/hotwait
                        SKIP_BUILD_RPATH ON INSTALL_RPATH "")
endfunction()

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/src/runtime
     src/runtime/*.c)
set(itt_sources ${runtime_sources})
list(FILTER itt_sources INCLUDE REGEX "^itt/itt_")
list(REMOVE_ITEM runtime_sources itt/itt_library.c itt/jit_library.c linux/libc_stub.c)
foreach(name codes frames interpreter layouts objects reader)
  list(APPEND runtime_sources ../cpython/${name}.c)
endforeach()
hw_guest_library(hotwait-runtime ${runtime_sources})
set(versions ${CMAKE_SOURCE_DIR}/src/runtime/linux/interpose/versions.map)
target_link_options(hotwait-runtime PRIVATE -Wl,--version-script=${versions})
set_target_properties(hotwait-runtime PROPERTIES LINK_DEPENDS ${versions})
set(sending linux/addresses.c linux/connection.c linux/namespaces.c linux/own_calls.c
    linux/own_memory.c linux/send.c)
hw_guest_library(hotwait-jit itt/jit_library.c itt/jit_api.c ${sending})
hw_guest_library(hotwait-itt ${itt_sources} events/annotate.c events/sync.c linux/stack.c
                 ${sending})
foreach(library hotwait-jit hotwait-itt)
  target_compile_definitions(${library} PRIVATE HW_COMES_LATE)
endforeach()

add_executable(hotwait src/cli/main.c)
target_compile_definitions(hotwait PRIVATE HW_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotwait PRIVATE hw_cli)
add_dependencies(hotwait hotwait-runtime hotwait-itt hotwait-jit)

install(TARGETS hotwait DESTINATION bin)
install(FILES include/hotwait.h DESTINATION include)
install(TARGETS hotwait-runtime hotwait-itt hotwait-jit DESTINATION lib/hotwait)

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
