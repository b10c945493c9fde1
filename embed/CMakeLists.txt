mtvm_add_layer(embed)
add_library(mtvm::mtvm ALIAS mtvm_embed)
set_target_properties(mtvm_embed PROPERTIES EXPORT_NAME mtvm)
target_link_libraries(mtvm_embed PRIVATE mtvm_frontend)
target_compile_features(mtvm_embed PUBLIC cxx_std_20)

# Users see include/, and none of the layers' own headers.
set_property(TARGET mtvm_embed PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB headers CONFIGURE_DEPENDS include/mtvm/*.h)
target_sources(mtvm_embed PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
