add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU) # g++ 12 gives these falsely, inside std::string and llvm::SmallVector.
  add_compile_options(-Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread -Wno-restrict)
endif()
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
# Relocating LLVM's tables would be a large part of start-up.
add_compile_options(-fno-pie)
add_link_options(-no-pie LINKER:--gc-sections LINKER:--as-needed)

# Parsing these would be about half of the build.
set(common_headers
    <algorithm> <array> <bit> <cmath> <deque> <functional> <map> <memory> <numeric> <optional> <set> <span> <string>
    <vector> <fmt/core.h> <llvm/ADT/APInt.h> <llvm/ADT/DenseMap.h> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h>
    <llvm/ADT/StringMap.h> <llvm/Support/raw_ostream.h>)
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>") # For ccache.

# The library egc_NAME, from the C++ files of one folder.
function(egc_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/${folder}/(tools|egraph)/")
  add_library(egc_${name} STATIC ${sources})
  target_link_libraries(egc_${name} PUBLIC ${arg_USES})
  target_precompile_headers(egc_${name} PRIVATE ${common_headers})
endfunction()

# Any further arguments are its sources.
function(egc_program name libraries)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${libraries})
endfunction()

# A target's library, with the tables compiled from its rule files and the generic ones. Any further arguments
# are more libraries that it uses, such as those of its assembler.
function(egc_target name)
  egc_library(targets/${name} USES egc_isel ${ARGN})
  file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} rules/generic/*.egr targets/${name}/*.egr)
  set(tables ${PROJECT_BINARY_DIR}/${name}.tables)
  set(embedding ${PROJECT_BINARY_DIR}/${name}_tables.cpp)
  add_custom_command(
    OUTPUT ${tables}
    COMMAND egc-tables ${tables} ${rule_files}
    DEPENDS egc-tables ${rule_files}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Compiling the rules for ${name}")
  configure_file(cmake/tables.cpp.in ${embedding} @ONLY)
  set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS ${tables})
  target_sources(egc_${name} PRIVATE ${embedding})
endfunction()
