ifmap_library(client
  src/printable.cpp
  src/client/cache_file.cpp src/client/client.cpp src/client/driver.cpp src/client/fetch.cpp
  src/client/reporter.cpp src/client/subscription.cpp
  src/dump/json.cpp src/dump/read_files.cpp src/dump/write_json.cpp src/dump/write_xml.cpp
  src/protocol/characters.cpp src/protocol/identifier.cpp src/protocol/marker_item.cpp src/protocol/metadata.cpp
  src/protocol/reply_reader.cpp src/protocol/requests.cpp src/protocol/timestamp.cpp src/protocol/windows.cpp
  src/protocol/xml.cpp
  src/session/access.cpp src/session/async_session.cpp src/session/channel.cpp src/session/session.cpp
  src/sync/candidate.cpp src/sync/floors.cpp src/sync/gate.cpp src/sync/marker_watch.cpp src/sync/policy.cpp
  src/sync/synchronizer.cpp)
target_link_libraries(ifmap_client
  PUBLIC ifmap::db ifmap::discovery
  PRIVATE ifmap::http Boost::json pugixml::pugixml Threads::Threads)

add_subdirectory(mock)
if(IFMAP_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
