ifmap_library(base escape.cpp text_file.cpp)

add_subdirectory(http)
