# What `cmake --install` and `cpack` ship. See docs/installing.md.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(programs egc)
if(TARGET egc-full)
  list(APPEND programs egc-full)
endif()
install(TARGETS ${programs})

list(GET programs -1 whole_program)
set(manual ${PROJECT_BINARY_DIR}/manual)
add_custom_command(TARGET ${whole_program} POST_BUILD COMMAND ${whole_program} write-manual ${manual})
set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${manual}/egc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/egc.bash DESTINATION ${data}/bash-completion/completions RENAME egc)
install(FILES ${manual}/egc.fish DESTINATION ${data}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr/local, and in the second under /usr.
install(FILES ${manual}/_egc DESTINATION ${data}/zsh/site-functions)
install(FILES ${manual}/_egc DESTINATION ${data}/zsh/vendor-completions)
install(DIRECTORY editors DESTINATION ${data}/egc)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# The packages whose code is linked or compiled into the programs.
set(bundled llvm-${LLVM_VERSION_MAJOR}-dev libcadical-dev libcli11-dev libfmt-dev libz3-dev)
if(EGC_QUICK_START)
  list(APPEND bundled libc6-dev libjemalloc-dev libstdc++6 libzstd-dev zlib1g-dev)
endif()
install(CODE "set(packages ${bundled})\nset(notices \"${CMAKE_INSTALL_DOCDIR}/third-party\")")
install(SCRIPT cmake/Notices.cmake)

# The libraries, for `find_package(egc)`.
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/egc)
install(DIRECTORY core rules isel targets verify DESTINATION ${headers} FILES_MATCHING PATTERN *.h PATTERN *.egr)
set_property(TARGET egc_egraph PROPERTY EXPORT_NAME egraph)
target_compile_features(egc_egraph INTERFACE cxx_std_20)
target_include_directories(egc_egraph INTERFACE $<INSTALL_INTERFACE:${headers}>)
add_library(compiler INTERFACE)
target_link_libraries(compiler INTERFACE egc_verify)
target_link_options(compiler INTERFACE -no-pie)
install(TARGETS compiler egc_egraph egc_core egc_rules egc_isel egc_gpu egc_gcn egc_evergreen egc_x86 egc_verify
        EXPORT egc ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/egc)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/egc)
install(EXPORT egc NAMESPACE egc:: FILE egc-targets.cmake DESTINATION ${package})
configure_file(cmake/egc-config.cmake.in egc-config.cmake @ONLY)
write_basic_package_version_file(egc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/egc-config.cmake ${PROJECT_BINARY_DIR}/egc-config-version.cmake
        DESTINATION ${package})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The egc project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "LLVM IR compiler for AMD GCN, AMD Evergreen and x86-64, with proved rules")
set(CPACK_PACKAGE_DESCRIPTION "egc takes the place of llc. It selects instructions from an e-graph,\nby rules that Z3 proves.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# llc and llvm-mca are for `egc compare`, and the rest for `find_package(egc)`.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS llvm-22)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm-22-dev, libfmt-dev, libz3-dev, libcadical-dev, libzstd-dev, zlib1g-dev")
include(CPack)
