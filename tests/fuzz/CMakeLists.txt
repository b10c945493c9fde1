# One fuzzer for each file, linked with the lowest layer that it needs.
function(mtvm_add_fuzzer name layer)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE mtvm_${layer})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

mtvm_add_fuzzer(protocol vm)
mtvm_add_fuzzer(marker vm)
mtvm_add_fuzzer(traces memory)
mtvm_add_fuzzer(source frontend)
