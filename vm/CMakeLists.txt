mtvm_add_layer(vm)
target_link_libraries(mtvm_vm PUBLIC mtvm_memory PRIVATE libgmp.a libunistring.a xxhash)

# GCC's -O2 leaves loops over characters scalar.
set_source_files_properties(characters.cpp text.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
