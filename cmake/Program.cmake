# The program egc. See cli/quick/main.cpp for why it comes in two parts.
include(CMakeDependentOption)
cmake_dependent_option(EGC_QUICK_START "Link egc statically, and put what needs Z3 in egc-full" ON "NOT EGC_SANITIZE" OFF)

egc_library(cli USES egc_bench CLI11::CLI11)
get_target_property(cli_sources egc_cli SOURCES)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
set_property(TARGET egc_cli PROPERTY SOURCES ${cli_sources})
target_precompile_headers(egc_cli PRIVATE <CLI/CLI.hpp>)
target_compile_definitions(egc_cli PRIVATE EGC_VERSION="${PROJECT_VERSION}")

if(NOT EGC_QUICK_START)
  egc_program(egc egc_cli cli/main.cpp)
  return()
endif()

find_library(JEMALLOC_LIBRARY jemalloc REQUIRED) # Only to fail early: the linker picks the shared one or the archive.
egc_program(egc-full "egc_cli;jemalloc" cli/main.cpp)
egc_program(egc "egc_cli;jemalloc" cli/quick/main.cpp)
add_dependencies(egc egc-full)
set_property(TARGET egc saturate APPEND PROPERTY LINK_OPTIONS -static -Wno-unused-command-line-argument)
target_link_options(egc PRIVATE LINKER:-z,max-page-size=0x200000) # So that the file can be mapped in large pages.
set_property(TARGET egc saturate PROPERTY EGC_IS_STATIC ON)

# These libraries name shared ones, which a static program must do without, or find as archives.
set(is_static $<BOOL:$<TARGET_PROPERTY:EGC_IS_STATIC>>)
foreach(library LLVMSupport egc_verify)
  get_target_property(uses ${library} INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM uses REPLACE ".*(ZLIB|zstd|z3).*" "$<$<NOT:${is_static}>:\\0>")
  set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES ${uses})
endforeach()
set_property(TARGET LLVMSupport APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<${is_static}:z> $<${is_static}:zstd>)
