add_library(test_main OBJECT main.cpp)

# One test program for each layer, from the folder of the same name.
foreach(layer policies memory vm frontend)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  target_link_libraries(${layer}_tests PRIVATE test_main mtvm_${layer})
  target_compile_options(${layer}_tests PRIVATE -O0)  # Catch2's macros are slow to optimise.
  add_test(NAME ${layer} COMMAND ${layer}_tests)
endforeach()
