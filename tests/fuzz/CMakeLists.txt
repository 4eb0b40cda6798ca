# Only for the fuzz preset. An ordinary build compiles this folder into engine-tests, which replays inputs/.
add_executable(grantscope-fuzz readers.cpp probe_reader.cpp proxy_reader.cpp sandbox_readers.cpp)
target_link_libraries(grantscope-fuzz PRIVATE grantscope-engine)
target_link_options(grantscope-fuzz PRIVATE -fsanitize=fuzzer)
