pkg_check_modules(Fuse REQUIRED IMPORTED_TARGET fuse3)

grantscope_add_helper(grantscope-launcher main.cpp)
grantscope_add_folders(grantscope-launcher .)
target_link_libraries(grantscope-launcher PRIVATE PkgConfig::Fuse)
# Just what it uses of the engine, so that it starts without loading the engine's libraries.
target_sources(grantscope-launcher PRIVATE ../../base/descendants.cpp ../protocol/channel.cpp ../../base/error.cpp
               ../../base/files.cpp ../../base/paths.cpp ../../base/resolve.cpp)
# It holds back what a run has left, since it outlives a supervisor that is killed.
set(held ../held/baseline.cpp ../held/file_image.cpp ../held/git_files.cpp ../held/held_store.cpp ../held/hold_back.cpp
         ../held/watch_search.cpp ../../policy/git/git_config.cpp ../../policy/rules/held_names.cpp)
set_source_files_properties(${held} PROPERTIES UNITY_GROUP held)
target_sources(grantscope-launcher PRIVATE ${held})
target_compile_definitions(grantscope-launcher PRIVATE FUSE_USE_VERSION=35)
grantscope_start_quickly(grantscope-launcher)
target_link_options(grantscope-launcher PRIVATE "$<$<CONFIG:Release>:-static-libstdc++;-static-libgcc>")
