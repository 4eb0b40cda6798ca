cmake_minimum_required(VERSION 3.25)
project(Grantscope VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Inspect sandbox policies and watch what they refuse")

option(GRANTSCOPE_PRECOMPILE "Use precompiled headers, which ccache and clang-tidy get on badly with" OFF)
option(GRANTSCOPE_TESTS "Build the tests" ON)
option(GRANTSCOPE_FUZZ "Build just the engine and its fuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/installer/cmake)
include(GNUInstallDirs)
include(GrantscopeTargets)

add_subdirectory(engine)

if(GRANTSCOPE_FUZZ)
  add_subdirectory(tests/fuzz)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg Test)

add_subdirectory(model)
add_subdirectory(gui)
add_subdirectory(installer/package)

if(GRANTSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
