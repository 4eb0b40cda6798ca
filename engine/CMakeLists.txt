find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(EngineLibraries REQUIRED IMPORTED_TARGET yaml-cpp re2 tomlplusplus libmd)

add_library(grantscope-engine STATIC)
grantscope_add_folders(grantscope-engine base policy policy/export policy/review sandbox state toolchain census)
grantscope_embed(grantscope-engine census example policy presets toolchains)
grantscope_precompile(grantscope-engine)
target_link_libraries(grantscope-engine PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                      PkgConfig::EngineLibraries)
target_compile_definitions(grantscope-engine PUBLIC GRANTSCOPE_VERSION="${PROJECT_VERSION}"
                           PRIVATE GRANTSCOPE_HELPER_DIR="${GRANTSCOPE_HELPER_DIR}")

add_subdirectory(policy/jsonnet)
add_subdirectory(sandbox/init)
add_subdirectory(sandbox/launcher)

add_executable(grantscope cli/main.cpp)
grantscope_add_folders(grantscope cli)
grantscope_precompile(grantscope <CLI/CLI.hpp>)
target_link_libraries(grantscope PRIVATE grantscope-engine CLI11::CLI11)
grantscope_start_quickly(grantscope)
add_dependencies(grantscope grantscope-helpers)
install(TARGETS grantscope)
