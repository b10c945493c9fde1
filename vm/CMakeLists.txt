mtvm_add_layer(vm)
target_link_libraries(mtvm_vm PUBLIC mtvm_memory PRIVATE libgmp.a libunistring.a xxhash)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_definitions(mtvm_vm PRIVATE ASMJIT_STATIC)
  target_link_libraries(mtvm_vm PRIVATE libasmjit.a)
else()
  file(GLOB backend native/x86_64/*.cpp)
  set_source_files_properties(${backend} PROPERTIES HEADER_FILE_ONLY ON)
endif()

# GCC's -O2 leaves loops over characters scalar.
set_source_files_properties(text/cases.cpp text/text.cpp text/utf8.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# The evaluator is one very large function. These passes take most of its compile time, and merging
# the tails of its cases only adds jumps.
set_source_files_properties(evaluator/plain.cpp evaluator/observed.cpp PROPERTIES COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-tree-pre;-fno-crossjumping;-fno-tree-tail-merge>")

# Instrumented or checked, it would take too long to compile as one function, so `gnu::flatten` is made
# harmless.
if(MTVM_CHECKED OR MTVM_SANITIZE OR MTVM_FUZZ)
  set_property(SOURCE evaluator/plain.cpp evaluator/observed.cpp APPEND PROPERTY COMPILE_OPTIONS
    -O0 -Dflatten=hot)
endif()

# Sorting the opcodes at compile time takes more steps than Clang allows by default.
target_compile_options(mtvm_vm PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fconstexpr-steps=20000000>)
