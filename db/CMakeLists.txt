ifmap_library(db
  src/backlog.cpp src/changes.cpp src/claims.cpp src/dependencies.cpp src/dispatcher.cpp src/edit.cpp src/feeds.cpp
  src/graph.cpp src/journal.cpp src/local.cpp src/membership.cpp src/packed.cpp src/sorting.cpp src/stage.cpp src/store.cpp src/store_prefetch.cpp src/subgraphs.cpp
  src/uuid.cpp src/value.cpp src/view.cpp src/view_lock.cpp)
target_link_libraries(ifmap_db PRIVATE pugixml::pugixml Threads::Threads)

add_subdirectory(reconcile)
