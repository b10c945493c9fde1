cmake_minimum_required(VERSION 3.25)
project(mtvm VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Scheme on a distributed virtual machine with four paged spaces")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(MTVM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MTVM_INSTALL "Make the man pages, and the rules to install and package" ${PROJECT_IS_TOP_LEVEL})
option(MTVM_WERROR "Treat compiler warnings as errors" OFF)
option(MTVM_UNITY "Compile each folder as one translation unit: faster from scratch" OFF)
option(MTVM_CHECKED "Check invariants as the program runs; slower" OFF)
option(MTVM_FUZZ "Build tests/fuzz with libFuzzer; needs Clang" OFF)
set(MTVM_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(MTVM_CHECKED)
  add_compile_definitions(MTVM_CHECKED)
endif()
if(MTVM_SANITIZE)
  add_compile_options(-fsanitize=${MTVM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${MTVM_SANITIZE})
endif()
if(MTVM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${MTVM_WERROR}>:-Werror>)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# With MTVM_UNITY, compiles the target's sources a folder at a time, such as memory/store/ with all
# that is below it. Most of the time of the compiler and of clang-tidy goes on libraries' headers.
function(mtvm_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MTVM_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REGEX MATCH "^[^/]+(/[^/]+)?" folder ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the current folder the library mtvm_NAME. Every .cpp file below it belongs to it.
function(mtvm_add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(mtvm_${name} STATIC ${sources})
  mtvm_group_by_folder(mtvm_${name} ${sources})
  target_include_directories(mtvm_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

# The layers link archives where Debian has them: each shared library delays every start.
# Includes run one way: embed -> frontend -> vm -> memory -> policies.
add_subdirectory(policies)
add_subdirectory(memory)
add_subdirectory(vm)
add_subdirectory(frontend)
add_subdirectory(embed)

add_custom_target(mtvm_installable DEPENDS mtvm mtvm_embed)
if(MTVM_INSTALL)
  add_subdirectory(packaging)
endif()

if(MTVM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
if(MTVM_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
