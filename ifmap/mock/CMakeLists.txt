ifmap_library(mock
  src/api_database.cpp src/contrail_api.cpp src/generator.cpp src/map.cpp src/query.cpp src/reach.cpp src/render.cpp
  src/server.cpp src/service.cpp src/subscriptions.cpp src/wire.cpp)
target_link_libraries(ifmap_mock PUBLIC ifmap::client PRIVATE ifmap::http Boost::json pugixml::pugixml Threads::Threads)
