add_executable(failover_benchmark failover_benchmark.cpp)
ifmap_configure(failover_benchmark)
target_link_libraries(failover_benchmark PRIVATE ifmap::mock Threads::Threads)

add_executable(benchmark benchmark.cpp child.cpp disputes.cpp loopback.cpp publishing.cpp relay.cpp replay_server.cpp
               replies.cpp shapes.cpp standby.cpp trials.cpp)
ifmap_configure(benchmark)
target_link_libraries(benchmark PRIVATE test_paths ifmap::mock ifmap::relay OpenSSL::SSL pugixml::pugixml Threads::Threads)
add_dependencies(benchmark ifmap_command)
