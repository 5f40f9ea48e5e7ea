ifmap_library(base escape.cpp rotating.cpp text_file.cpp time.cpp)

add_subdirectory(http)
