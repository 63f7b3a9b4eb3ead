cmake_minimum_required(VERSION 3.18)
project(hotwait VERSION 0.1.0 LANGUAGES C)

option(HW_WERROR "Treat warnings as errors" OFF)
option(HW_SANITIZE "Build everything but the runtime with ASan and UBSan" OFF)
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
include_directories(src)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone)
find_library(IBERTY iberty REQUIRED)

add_library(hw_options INTERFACE)
if(HW_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(hw_options INTERFACE ${sanitizers})
  target_link_options(hw_options INTERFACE ${sanitizers})
endif()

# A layer is the folder src/NAME, built as the static library hw_NAME.
function(hw_layer name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(sources)
    add_library(hw_${name} STATIC ${sources})
    target_link_libraries(hw_${name} PUBLIC hw_options ${ARGN})
  endif()
endfunction()

hw_layer(base m)
hw_layer(unwind hw_base PkgConfig::DW)
hw_layer(symbols hw_base PkgConfig::DW PkgConfig::CAPSTONE PkgConfig::ZLIB PkgConfig::ZSTD ${IBERTY}
         lzma Threads::Threads ${CMAKE_DL_LIBS})
hw_layer(result hw_base PkgConfig::ZSTD PkgConfig::ZLIB)

if(HW_TESTS)
  add_subdirectory(tests)
endif()
