pkg_check_modules(Fuse REQUIRED IMPORTED_TARGET fuse3)

grantscope_add_helper(grantscope-launcher main.cpp)
grantscope_add_folders(grantscope-launcher .)
target_link_libraries(grantscope-launcher PRIVATE grantscope-engine PkgConfig::Fuse)
target_compile_definitions(grantscope-launcher PRIVATE FUSE_USE_VERSION=35)
grantscope_start_quickly(grantscope-launcher)
