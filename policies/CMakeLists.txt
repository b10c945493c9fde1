mtvm_add_layer(policies)
target_link_libraries(mtvm_policies PUBLIC fmt::fmt)
