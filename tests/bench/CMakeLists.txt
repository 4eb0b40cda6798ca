# Built with the tests so that it is linted, and run by hand: build/tests/bench [NAME...]
add_executable(bench main.cpp)
grantscope_add_folders(bench .)
grantscope_precompile(bench <QtWidgets>)
target_link_libraries(bench PRIVATE grantscope-test-support grantscope-pages)
# The JSON parser that reports are compared with is compiled here, and must be optimised as the engine is.
target_compile_options(bench PRIVATE $<$<CONFIG:Release>:-O2>)

add_executable(empty-window empty_window/main.cpp)
target_link_libraries(empty-window PRIVATE Qt6::Widgets)
set_target_properties(bench empty-window PROPERTIES AUTOMOC OFF)
add_dependencies(bench grantscope empty-window)
