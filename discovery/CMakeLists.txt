ifmap_library(discovery src/contrail.cpp src/contrail_caller.cpp src/server_choice.cpp src/static_list.cpp)
target_link_libraries(ifmap_discovery PRIVATE ifmap::http Boost::json Threads::Threads)

if(IFMAP_WITH_ZOOKEEPER)
  add_subdirectory(zookeeper)
endif()
