mtvm_add_layer(frontend)
target_link_libraries(mtvm_frontend PUBLIC mtvm_vm PRIVATE readline unistring)
target_compile_definitions(mtvm_frontend PRIVATE MTVM_VERSION="${PROJECT_VERSION}")

add_executable(mtvm cli/main.cpp)
target_link_libraries(mtvm PRIVATE mtvm_frontend)
set_target_properties(mtvm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
