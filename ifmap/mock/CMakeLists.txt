ifmap_library(mock
  src/generator.cpp src/map.cpp src/query.cpp src/reach.cpp src/render.cpp src/server.cpp src/service.cpp
  src/subscriptions.cpp src/wire.cpp)
target_link_libraries(ifmap_mock PUBLIC ifmap::client PRIVATE ifmap::http pugixml::pugixml Threads::Threads)
