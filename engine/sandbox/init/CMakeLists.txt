# Static, because it starts inside the sandbox, where the policy may admit no library.
grantscope_add_helper(grantscope-init main.cpp)
target_compile_options(grantscope-init PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(grantscope-init PRIVATE -fno-sanitize=all -static -s LINKER:--gc-sections)
