# Few executables keep linking short. Each NAME_test.cpp is one CTest test: `<executable> NAME_test [function]`.
set(CMAKE_AUTOMOC ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# Test code gains nothing from optimisation, and takes twice as long to compile with it.
add_compile_options(-O0)

add_library(grantscope-test-support STATIC)
grantscope_add_folders(grantscope-test-support support)
target_link_libraries(grantscope-test-support PUBLIC grantscope-engine Qt6::Test)
target_compile_definitions(grantscope-test-support PRIVATE GRANTSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(grantscope_add_tests target main)
  add_executable(${target} ${main})
  target_link_libraries(${target} PRIVATE grantscope-test-support)
  add_dependencies(${target} grantscope)
  grantscope_add_folders(${target} ${ARGN})
  foreach(folder IN LISTS ARGN)
    file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    foreach(test IN LISTS tests)
      cmake_path(GET test STEM name)
      add_test(NAME ${folder}/${name} COMMAND ${target} ${name})
      set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
      if(folder STREQUAL sandbox OR name MATCHES "^(measuring|network_run|direct_connections|publish|ssh|one_answer|secrets)_test$")
        add_test(NAME ${folder}/${name}:user
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/as_ordinary_user $<TARGET_FILE:${target}> ${name})
        set_tests_properties(${folder}/${name}:user PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                             ENVIRONMENT QT_QPA_PLATFORM=offscreen)
      endif()
    endforeach()
  endforeach()
endfunction()

# Static, so that it runs under any policy.
add_executable(access-probe probe/main.cpp)
set_target_properties(access-probe PROPERTIES AUTOMOC OFF)
target_compile_options(access-probe PRIVATE -fno-sanitize=all)
target_link_options(access-probe PRIVATE -fno-sanitize=all -static)
add_dependencies(grantscope-test-support access-probe)

grantscope_add_tests(engine-tests engine/main.cpp engine sandbox network toolchain census everyday dialects review fuzz)
grantscope_precompile(engine-tests <QTest>)
target_link_libraries(engine-tests PRIVATE seccomp)
# A second unit, for a second processor.
grantscope_add_folders(engine-tests sandbox network)

grantscope_add_tests(gui-tests gui/main.cpp gui model)
grantscope_precompile(gui-tests <QtWidgets> <QTest>)
target_link_libraries(gui-tests PRIVATE grantscope-pages)

add_subdirectory(bench)
