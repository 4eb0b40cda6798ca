# Static, because it starts inside the sandbox, where the policy may admit no library.
grantscope_add_helper(grantscope-init main.cpp)
grantscope_add_folders(grantscope-init .)
target_sources(grantscope-init PRIVATE ../../base/descendants.cpp ../protocol/channel.cpp ../../base/error.cpp)
target_include_directories(grantscope-init PRIVATE ${Seccomp_INCLUDE_DIRS})
target_link_libraries(grantscope-init PRIVATE ${Seccomp_STATIC_LDFLAGS})
target_compile_options(grantscope-init PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(grantscope-init PRIVATE -fno-sanitize=all -static -s LINKER:--gc-sections)
