add_library(ifmap_l2gw STATIC
  agent.cpp commentary.cpp fence.cpp gateway.cpp link.cpp ovsdb.cpp settings.cpp tables.cpp transaction.cpp vtep.cpp)
ifmap_configure(ifmap_l2gw)
target_link_libraries(ifmap_l2gw PUBLIC ifmap_program ifmap::http ifmap::reconcile Boost::json OpenSSL::SSL)

add_executable(l2gw-agent main.cpp)
ifmap_configure(l2gw-agent)
target_link_libraries(l2gw-agent PRIVATE ifmap_l2gw)
