# Defines Grantscope::SyntaxHighlighting: the system's KF6SyntaxHighlighting or, on Debian 12, the Qt 6 build that
# installer/setup unpacks from the qtcreator package. The Qt 5 library must never be linked.
find_package(KF6SyntaxHighlighting QUIET)
if(KF6SyntaxHighlighting_FOUND)
  add_library(Grantscope::SyntaxHighlighting INTERFACE IMPORTED)
  target_link_libraries(Grantscope::SyntaxHighlighting INTERFACE KF6::SyntaxHighlighting)
  return()
endif()

set(bundle ${PROJECT_SOURCE_DIR}/build/syntax-highlighting)
set(library ${bundle}/libKSyntaxHighlighting.so.9)
if(NOT EXISTS ${library})
  message(FATAL_ERROR "KSyntaxHighlighting for Qt 6 was not found. Install KF6SyntaxHighlighting or, on Debian 12, "
                      "run installer/setup.")
endif()
find_package(Qt6 REQUIRED COMPONENTS Gui)
add_library(Grantscope::SyntaxHighlighting SHARED IMPORTED)
set_target_properties(Grantscope::SyntaxHighlighting PROPERTIES
                      IMPORTED_LOCATION ${library}
                      IMPORTED_SONAME libKSyntaxHighlighting.so.9
                      INTERFACE_INCLUDE_DIRECTORIES ${bundle}/include
                      INTERFACE_LINK_LIBRARIES Qt6::Gui)

set(CMAKE_INSTALL_RPATH $ORIGIN/../${GRANTSCOPE_HELPER_DIR})
install(FILES ${library} DESTINATION ${GRANTSCOPE_HELPER_DIR})
install(FILES ${bundle}/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/grantscope
        RENAME copyright.KSyntaxHighlighting)
