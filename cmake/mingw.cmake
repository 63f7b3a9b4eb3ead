# The toolchain that builds for Windows on Linux: Clang and lld, on mingw-w64's headers and
# libraries. mingw's own GCC only emulates thread-local storage, with a lock and an allocation.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# Or Clang would also look among the headers of Linux.
set(CMAKE_C_FLAGS_INIT "-nostdlibinc -idirafter /usr/x86_64-w64-mingw32/include")

execute_process(COMMAND x86_64-w64-mingw32-gcc -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(libgcc_folder "${libgcc}" DIRECTORY)
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -static -Qunused-arguments -L${libgcc_folder}")
endforeach()
