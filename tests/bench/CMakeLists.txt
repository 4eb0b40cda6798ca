# Built with the tests so that it is linted, and run by hand: build/tests/benchmark [NAME...]
add_executable(benchmark main.cpp)
grantscope_add_folders(benchmark .)
grantscope_precompile(benchmark <QtWidgets>)
target_link_libraries(benchmark PRIVATE grantscope-test-support grantscope-pages)
# The JSON parser that reports are compared with is compiled here, and must be optimised as the engine is.
target_compile_options(benchmark PRIVATE $<$<CONFIG:Release>:-O2>)

add_executable(empty-window empty_window/main.cpp)
target_link_libraries(empty-window PRIVATE Qt6::Widgets)
set_target_properties(benchmark empty-window PROPERTIES AUTOMOC OFF)
add_dependencies(benchmark grantscope empty-window)
