# What every target of the project has in common.

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE_PROGRAM})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports these inside std::string and std::optional when optimising (bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
include_directories(${PROJECT_SOURCE_DIR})

# Helper programs lie at the same place relative to bin/ in the build tree and in an installation.
set(GRANTSCOPE_HELPER_DIR libexec/grantscope)

# Adds every source in the given folders to a target, as one unit of a unity build, since most of a unit's time goes
# to the libraries' headers. With precompiled headers, each folder is a unit.
function(grantscope_add_folders target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    if(GRANTSCOPE_PRECOMPILE OR folder STREQUAL ARGV1)
      string(MAKE_C_IDENTIFIER ${folder} group)
    endif()
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Adds a folder and its subfolders as one unit, but for those that have a CMakeLists.txt of their own.
function(grantscope_add_tree target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  file(GLOB_RECURSE programs RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*/CMakeLists.txt)
  foreach(program IN LISTS programs)
    cmake_path(GET program PARENT_PATH directory)
    list(FILTER sources EXCLUDE REGEX "/${directory}/")
  endforeach()
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

function(grantscope_precompile target)
  if(GRANTSCOPE_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <deque> <filesystem> <functional> <map>
                              <memory> <mutex> <optional> <set> <string> <thread> <unordered_map> <vector>
                              <fmt/format.h> <nlohmann/json.hpp> ${ARGN})
  endif()
endfunction()

# A program that only Grantscope starts.
function(grantscope_add_helper target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GRANTSCOPE_HELPER_DIR})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(grantscope-helpers ${target})
  install(TARGETS ${target} DESTINATION ${GRANTSCOPE_HELPER_DIR})
endfunction()
add_custom_target(grantscope-helpers)

# For programs that start before every run: load no library that is not used.
function(grantscope_start_quickly target)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
endfunction()

# Compiles the files in the given folders of resources/ into a target, for engine/base/resources.h.
function(grantscope_embed target)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/resources/\\1/*" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(script ${PROJECT_SOURCE_DIR}/installer/cmake/EmbedResources.cmake)
  add_custom_command(
    OUTPUT embedded_resources.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/resources "-DFILES=${files}"
            -DOUTPUT=embedded_resources.cpp -P ${script}
    DEPENDS ${files} ${script}
    COMMENT "Embedding resources"
    VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_resources.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_resources.cpp PROPERTIES
                              COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
