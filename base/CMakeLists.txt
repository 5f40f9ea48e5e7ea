ifmap_library(base escape.cpp rotating.cpp text_file.cpp time.cpp users_file.cpp)
target_link_libraries(ifmap_base PRIVATE pugixml::pugixml)

add_subdirectory(http)
