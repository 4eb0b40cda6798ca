include(SyntaxHighlighting)

add_library(grantscope-pages STATIC)
set_target_properties(grantscope-pages PROPERTIES AUTOMOC ON)
grantscope_add_folders(grantscope-pages widgets window editor overview policy review run toolchains census compare
                       snapshots)
grantscope_precompile(grantscope-pages <QtWidgets>)
target_link_libraries(grantscope-pages PUBLIC grantscope-model Qt6::Widgets
                      PRIVATE Qt6::Svg Grantscope::SyntaxHighlighting)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ../resources/icons/* ../resources/syntax/*)
qt_add_resources(grantscope-pages window PREFIX / BASE ../resources FILES ${resources})

# The manual, for Help. Its pictures are apart, so that a changed sentence compiles little.
file(GLOB manual CONFIGURE_DEPENDS ../README.md ../docs/*.md)
file(GLOB pictures CONFIGURE_DEPENDS ../docs/images/*)
qt_add_resources(grantscope-pages manual PREFIX /manual BASE .. FILES ${manual})
qt_add_resources(grantscope-pages pictures PREFIX /manual BASE .. FILES ${pictures})

add_executable(grantscope-gui main.cpp)
target_link_libraries(grantscope-gui PRIVATE grantscope-pages)
add_dependencies(grantscope-gui grantscope)
install(TARGETS grantscope-gui)
