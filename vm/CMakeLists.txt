mtvm_add_layer(vm)
target_link_libraries(mtvm_vm PUBLIC mtvm_memory PRIVATE libgmp.a libunistring.a xxhash)
