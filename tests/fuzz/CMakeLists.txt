# Only for the fuzz preset. An ordinary build compiles this folder into engine-tests, which replays inputs/.
file(GLOB readers CONFIGURE_DEPENDS *reader.cpp *readers.cpp)
add_executable(grantscope-fuzz ${readers})
target_link_libraries(grantscope-fuzz PRIVATE grantscope-engine)
target_link_options(grantscope-fuzz PRIVATE -fsanitize=fuzzer)
