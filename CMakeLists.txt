cmake_minimum_required(VERSION 3.25)
project(egc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED)
find_package(Threads REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

include(cmake/Libraries.cmake)

# Each folder is one library, and may use only those named after it.
egc_library(core USES LLVMIRReader fmt::fmt Boost::headers)
egc_library(rules USES egc_core)
egc_library(isel USES egc_rules)
egc_target(gcn)
egc_target(evergreen)
egc_target(x86)
egc_library(verify USES egc_gcn egc_evergreen egc_x86 ${Z3_LIBRARY} Threads::Threads)

add_executable(egc-tables rules/tools/tables.cpp)
target_link_libraries(egc-tables PRIVATE egc_rules)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(egc ${cli_sources})
target_link_libraries(egc PRIVATE egc_verify CLI11::CLI11)
target_compile_definitions(egc PRIVATE EGC_VERSION="${PROJECT_VERSION}")

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
