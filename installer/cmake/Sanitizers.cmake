# The sanitize preset includes this after project(). A target opts out with -fno-sanitize=all.
add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

# Tests start our programs with environments of their own, and often expect them to fail. So the options are
# compiled in, and a report from any process goes to a folder that must still be empty when the tests end.
set(reports ${PROJECT_BINARY_DIR}/sanitizer-reports)
file(MAKE_DIRECTORY ${reports})
file(CONFIGURE OUTPUT sanitizer_options.cpp CONTENT [[
extern "C" const char* __asan_default_options() { return "log_path='@reports@/report':handle_abort=1"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
]])
add_library(grantscope-sanitizer-options OBJECT ${PROJECT_BINARY_DIR}/sanitizer_options.cpp)
target_compile_options(grantscope-sanitizer-options PRIVATE -fno-sanitize=all)
link_libraries(grantscope-sanitizer-options)

file(CONFIGURE OUTPUT CTestCustom.cmake CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "find \"@reports@\" -type f -delete")
set(CTEST_CUSTOM_POST_TEST "sh -c \"! grep -rh ^ '@reports@'\"")
]])
