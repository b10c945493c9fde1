find_package(spdlog REQUIRED)

mtvm_add_layer(memory)
target_link_libraries(mtvm_memory
  PUBLIC mtvm_policies
  PRIVATE Threads::Threads spdlog::spdlog xxhash zstd)
