# Read by find_package(mtvm). Defines the target mtvm::mtvm.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(spdlog)
find_dependency(OpenSSL 3)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/mtvm-targets.cmake)
