find_package(doctest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(egc_test_support STATIC ${support_sources})
target_link_libraries(egc_test_support PUBLIC doctest::doctest egc_core)
target_compile_definitions(
  egc_test_support PUBLIC EGC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" EGC_BINARY_DIR="${PROJECT_BINARY_DIR}"
                          EGC_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
# The tests spend their time in the libraries, so optimising them would only slow the build.
target_compile_options(egc_test_support PUBLIC -O0)

# The program test_FOLDER, from the C++ files of one folder.
function(egc_test folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  egc_program(test_${folder} "egc_test_support;${library}" ${sources})
  target_precompile_headers(test_${folder} PRIVATE ${common_headers} <doctest/doctest.h>)
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

egc_test(core egc_core)
egc_test(rules egc_rules)
egc_test(isel egc_isel)
egc_test(compile egc_verify)
egc_test(prove egc_verify)
egc_test(run egc_verify)
egc_test(gcn egc_verify)
egc_test(evergreen egc_verify)
egc_test(x86 egc_verify)
egc_test(validate egc_verify)
egc_test(generic egc_verify)
egc_test(cli egc_verify)
egc_test(opencl egc_verify)
egc_test(compare egc_bench)
egc_test(parsers "egc_bench;egc_egg")
add_dependencies(test_core saturate)
foreach(folder cli compare compile prove validate x86)
  add_dependencies(test_${folder} egc)
endforeach()

add_executable(egc-opencl opencl/tools/compare.cpp opencl/examples.cpp opencl/toolchain.cpp opencl/workload.cpp)
target_link_libraries(egc-opencl PRIVATE egc_test_support egc_bench CLI11::CLI11)

if(EGC_SANITIZE STREQUAL "address")
  add_executable(egc-parsers parsers/tools/fuzzer.cpp parsers/parsers.cpp)
  target_link_libraries(egc-parsers PRIVATE egc_bench egc_egg)
  target_link_options(egc-parsers PRIVATE -fsanitize=fuzzer)
  target_compile_definitions(egc-parsers PRIVATE EGC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

if(NOT EGC_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install ${PROJECT_BINARY_DIR})
endif()
add_test(NAME proofs COMMAND egc prove)
add_test(NAME programs COMMAND ${CMAKE_COMMAND} -E env EGC=$<TARGET_FILE:egc> ${PROJECT_SOURCE_DIR}/bench/programs/run check O2 pie)

get_directory_property(tests TESTS)
if(NOT EGC_SANITIZE)
  set_tests_properties(${tests} PROPERTIES TIMEOUT 900)
endif()
