# The introspection page becomes string literals, so that the binary needs no files beside it.
file(GLOB page_paths CONFIGURE_DEPENDS introspection/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_paths})
set(page_files "")
foreach(path IN LISTS page_paths)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND page_files "      {\"${name}\", R\"page(${text})page\"},\n")
endforeach()
configure_file(introspection/page.cpp.in page.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS
  client/*.cpp contrail/*.cpp formats/*.cpp introspection/*.cpp protocol/*.cpp publisher/*.cpp session/*.cpp
  sync/*.cpp sync/*/*.cpp)
ifmap_library(client ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
target_link_libraries(ifmap_client
  PUBLIC ifmap::db ifmap::discovery
  PRIVATE ifmap::http Boost::json Boost::program_options pugixml::pugixml Threads::Threads ZLIB::ZLIB)

add_subdirectory(relay)
add_subdirectory(mock)
if(IFMAP_BUILD_COMMAND)
  add_subdirectory(program)
  add_subdirectory(cli)
  add_subdirectory(l2gw)
  add_subdirectory(reference)
endif()
