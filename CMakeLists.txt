cmake_minimum_required(VERSION 3.25)
project(mtvm VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(MTVM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MTVM_WERROR "Treat compiler warnings as errors" OFF)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${MTVM_WERROR}>:-Werror>)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Makes the current folder the library mtvm_NAME. Every .cpp file below it belongs to it.
function(mtvm_add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(mtvm_${name} STATIC ${sources})
  target_include_directories(mtvm_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

# Includes run one way: frontend -> vm -> memory -> policies.
add_subdirectory(policies)
add_subdirectory(memory)
add_subdirectory(vm)
add_subdirectory(frontend)

if(MTVM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
