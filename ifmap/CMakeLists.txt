# The introspection page becomes string literals, so that the binary needs no files beside it.
file(GLOB page_paths CONFIGURE_DEPENDS src/introspection/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_paths})
set(page_files "")
foreach(path IN LISTS page_paths)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND page_files "  if (name == \"${name}\") return R\"page(${text})page\";\n")
endforeach()
configure_file(src/introspection/page.cpp.in page.cpp @ONLY)

ifmap_library(client
  src/contrail_config.cpp
  src/client/cache_file.cpp src/client/caveats.cpp src/client/chronicle.cpp src/client/client.cpp src/client/driver.cpp
  src/client/fetch.cpp src/client/position_text.cpp src/client/reporter.cpp src/client/subscription.cpp
  src/diff/fields.cpp src/diff/write_diff.cpp
  src/dump/events.cpp src/dump/excerpt.cpp src/dump/json.cpp src/dump/json_document.cpp src/dump/json_file.cpp
  src/dump/read_files.cpp src/dump/selector_feed.cpp src/dump/write.cpp src/dump/write_dot.cpp src/dump/write_json.cpp
  src/dump/write_text.cpp src/dump/write_tree.cpp src/dump/write_xml.cpp
  src/introspection/metrics.cpp src/introspection/queries.cpp src/introspection/remote.cpp src/introspection/report.cpp
  src/introspection/routes.cpp src/introspection/server.cpp src/introspection/status_text.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page.cpp
  src/protocol/characters.cpp src/protocol/identifier.cpp src/protocol/marker_item.cpp src/protocol/metadata.cpp
  src/protocol/reply_reader.cpp src/protocol/requests.cpp src/protocol/timestamp.cpp src/protocol/windows.cpp
  src/protocol/parser_thread.cpp src/protocol/window_reader.cpp src/protocol/xml.cpp
  src/session/access.cpp src/session/async_session.cpp src/session/channel.cpp src/session/session.cpp
  src/sync/candidate.cpp src/sync/change_tracker.cpp src/sync/changes_since_marker.cpp src/sync/floors.cpp
  src/sync/gate.cpp src/sync/listening_clock.cpp src/sync/marker_watch.cpp src/sync/policy.cpp
  src/sync/synchronizer.cpp
  src/text/escape.cpp src/text/text_file.cpp)
target_link_libraries(ifmap_client
  PUBLIC ifmap::db ifmap::discovery
  PRIVATE ifmap::http Boost::json Boost::program_options pugixml::pugixml Threads::Threads)

add_subdirectory(mock)
if(IFMAP_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
