cmake_minimum_required(VERSION 3.25)
project(control-node CXX)

find_package(ifmap-client 0.1 REQUIRED)

add_executable(control-node main.cpp)
target_link_libraries(control-node PRIVATE ifmap::client ifmap::zookeeper)
