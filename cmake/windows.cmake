# Built on Linux, with mingw.cmake as the toolchain. scripts/windows.py does it all.
set(foreign_folders "linux|elf|cfi")

set(HW_LIBRARIES ${CMAKE_BINARY_DIR}/libraries CACHE PATH "What windows_libraries.py has filled")
include_directories(SYSTEM ${HW_LIBRARIES}/include)
set(capstone ${HW_LIBRARIES}/lib/libcapstone.a)
set(IBERTY ${HW_LIBRARIES}/lib/libiberty.a)
set(zstd ${HW_LIBRARIES}/lib/libzstd.a)
set(zlib z)
set(system_libraries advapi32 shell32)
set(recording_libraries bcrypt ntdll psapi)

add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX NOGDI UNICODE _UNICODE
                        __USE_MINGW_ANSI_STDIO=1)
# Microsoft's layout would double the structures that mix types of bit-field.
add_compile_options(-mno-ms-bitfields -ffile-prefix-map=${CMAKE_SOURCE_DIR}=.)
target_compile_options(hw_options INTERFACE "SHELL:-include base/windows/libc.h")
# As much stack as Linux gives each thread.
target_link_options(hw_options INTERFACE -Wl,--stack,8388608 -Wl,--gc-sections)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}
     src/runtime/events/*.c src/runtime/itt/*.c src/runtime/windows/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/jit_|_library\\.c$")
add_library(hotwait-runtime MODULE ${runtime_sources})
set_target_properties(hotwait-runtime PROPERTIES PREFIX "")
# Stacks must show each wrapper, and by the name that it is exported under: so no tail calls, and
# no symbols.
target_compile_options(hotwait-runtime PRIVATE -O2 -fms-extensions -fno-optimize-sibling-calls)
target_link_options(hotwait-runtime PRIVATE -s)
target_link_libraries(hotwait-runtime PRIVATE ntdll)
set(companions hotwait-runtime)

add_executable(hotwait-guard src/record/windows/guard/main.c)
list(APPEND companions hotwait-guard)
