file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
ifmap_library(relay ${sources})
target_link_libraries(ifmap_relay PUBLIC ifmap::client PRIVATE ifmap::http pugixml::pugixml Threads::Threads)
