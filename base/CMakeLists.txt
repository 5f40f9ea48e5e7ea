ifmap_library(base escape.cpp text_file.cpp time.cpp)

add_subdirectory(http)
