cmake_minimum_required(VERSION 3.25)
project(embedding_examples LANGUAGES CXX)

find_package(mtvm 0.1 REQUIRED)

foreach(example machine pager)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE mtvm::mtvm)
endforeach()
