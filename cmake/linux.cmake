set(foreign_folders windows)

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

set(system_libraries m Threads::Threads ${CMAKE_DL_LIBS})
set(recording_libraries rt)
set(elf_libraries PkgConfig::DW)
set(capstone PkgConfig::CAPSTONE)
set(zlib PkgConfig::ZLIB)
set(zstd PkgConfig::ZSTD)
set(debug_file_libraries lzma)
if(HW_ISAL AND ISAL_FOUND)
  list(APPEND debug_file_libraries PkgConfig::ISAL)
  set_source_files_properties(src/symbols/files/inflate.c PROPERTIES COMPILE_DEFINITIONS HW_HAS_ISAL)
endif()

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
list(FILTER runtime_sources EXCLUDE REGEX "(^|/)windows/")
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
set(sending events/send.c linux/addresses.c linux/connection.c linux/namespaces.c linux/own_calls.c
    linux/own_memory.c linux/send.c)
hw_guest_library(hotwait-jit itt/jit_library.c itt/jit_api.c ${sending})
hw_guest_library(hotwait-itt ${itt_sources} events/annotate.c events/stack.c events/sync.c
                 linux/stack.c ${sending})
foreach(library hotwait-jit hotwait-itt)
  target_compile_definitions(${library} PRIVATE HW_COMES_LATE)
endforeach()

set(companions hotwait-runtime hotwait-itt hotwait-jit)
