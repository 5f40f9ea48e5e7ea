add_subdirectory(http)

ifmap_library(discovery src/server_choice.cpp src/static_list.cpp)
target_link_libraries(ifmap_discovery PRIVATE ifmap::http)
