# Runs at install time. It copies the copyright notice of each of the Debian `packages` to the folder `notices`, with the
# licences that it only refers to, since a tarball may go where there are none.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
cmake_path(ABSOLUTE_PATH notices BASE_DIRECTORY "${prefix}")

function(install_notice path name)
  file(REAL_PATH ${path} path)
  file(INSTALL ${path} DESTINATION "${notices}" TYPE FILE OPTIONAL RENAME ${name})
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

set(licences "")
foreach(package IN LISTS packages)
  set(notice /usr/share/doc/${package}/copyright)
  if(NOT EXISTS ${notice})
    message(WARNING "There is no ${notice}. Before you pass egc on, add that library's notice to ${notices}.")
    continue()
  endif()
  install_notice(${notice} ${package}.copyright)
  file(READ ${notice} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" named "${text}")
  list(APPEND licences ${named})
endforeach()

list(REMOVE_DUPLICATES licences)
foreach(licence IN LISTS licences)
  cmake_path(GET licence FILENAME name)
  install_notice(${licence} ${name})
endforeach()
