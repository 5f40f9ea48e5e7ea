file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
ifmap_library(db ${sources})
target_link_libraries(ifmap_db PRIVATE pugixml::pugixml Threads::Threads)

add_subdirectory(reconcile)
