find_package(spdlog REQUIRED)
# OpenSSL is shared, although that delays every start, so that the system's security updates apply.
find_package(OpenSSL 3 REQUIRED)
find_library(HIREDIS_LIBRARY libhiredis.a REQUIRED)

mtvm_add_layer(memory)
target_link_libraries(mtvm_memory
  PUBLIC mtvm_policies
  PRIVATE Threads::Threads spdlog::spdlog_header_only xxhash OpenSSL::SSL ${HIREDIS_LIBRARY}
          libunistring.a libboost_iostreams.a libbz2.a liblz4.a liblzma.a libz.a libzstd.a)
