find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED)

ifmap_library(zookeeper src/address.cpp src/election.cpp src/keeper.cpp src/nodes.cpp src/registration.cpp src/source.cpp)
# The C client declares its blocking calls only for threaded builds.
target_compile_definitions(ifmap_zookeeper PRIVATE THREADED)
target_link_libraries(ifmap_zookeeper
  PUBLIC ifmap::discovery
  PRIVATE ifmap::http Boost::json $<BUILD_INTERFACE:${ZOOKEEPER_LIBRARY}> $<INSTALL_INTERFACE:zookeeper_mt> Threads::Threads)
