find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
pkg_check_modules(EngineLibraries REQUIRED IMPORTED_TARGET yaml-cpp re2 tomlplusplus libmd)
pkg_check_modules(Seccomp REQUIRED IMPORTED_TARGET libseccomp)
# Not through pkg-config, whose flags are those for building utf8proc itself.
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

# A folder sees the headers of those that it links and no others, so a cycle cannot build.
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "")

# A library of the folder and its subfolders, but for those with a CMakeLists.txt, which are programs.
function(grantscope_add_layer folder)
  set(target grantscope-${folder})
  add_library(${target} STATIC)
  grantscope_add_tree(${target} ${folder})
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${headers}/engine)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${headers}/engine/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${headers})
  target_link_libraries(${target} PUBLIC ${ARGN})
  if(folder STREQUAL base)
    grantscope_precompile(${target})
  elseif(GRANTSCOPE_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM grantscope-base)
  endif()
endfunction()

grantscope_add_layer(base fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PkgConfig::EngineLibraries)
target_link_libraries(grantscope-base PRIVATE ${UTF8PROC_LIBRARY})
grantscope_add_layer(secrets grantscope-base)
grantscope_add_layer(policy grantscope-secrets)
grantscope_add_layer(sandbox grantscope-policy)
grantscope_add_layer(toolchain grantscope-sandbox)
grantscope_add_layer(census grantscope-toolchain)
grantscope_add_layer(dialects grantscope-census)
grantscope_add_layer(review grantscope-dialects)
grantscope_add_layer(actions grantscope-review)
add_library(grantscope-engine ALIAS grantscope-actions)

# Beast's headers are slow to compile, so the one file that has them is no part of its folder's unit.
target_link_libraries(grantscope-sandbox PRIVATE Boost::headers)
target_link_libraries(grantscope-review PRIVATE Boost::headers)
set_source_files_properties(sandbox/network/http_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON)

grantscope_embed(grantscope-base ceilings census example policy presets toolchains)
target_compile_definitions(grantscope-base PUBLIC GRANTSCOPE_VERSION="${PROJECT_VERSION}"
                           GRANTSCOPE_HELPER_DIR="${GRANTSCOPE_HELPER_DIR}")

add_subdirectory(policy/jsonnet)
add_subdirectory(sandbox/init)
add_subdirectory(sandbox/launcher)
add_subdirectory(cli)
