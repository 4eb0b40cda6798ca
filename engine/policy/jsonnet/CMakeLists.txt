find_path(JSONNET_INCLUDE_DIR libjsonnet.h REQUIRED)
find_library(JSONNET_LIBRARY jsonnet REQUIRED)

grantscope_add_helper(grantscope-jsonnet main.cpp)
target_include_directories(grantscope-jsonnet SYSTEM PRIVATE ${JSONNET_INCLUDE_DIR})
target_link_libraries(grantscope-jsonnet PRIVATE ${JSONNET_LIBRARY} PkgConfig::Seccomp)
# Its limit on address space and its system call filter leave a sanitizer no room to work.
target_compile_options(grantscope-jsonnet PRIVATE -fno-sanitize=all)
target_link_options(grantscope-jsonnet PRIVATE -fno-sanitize=all)
