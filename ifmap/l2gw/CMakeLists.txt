add_executable(l2gw-agent
  agent.cpp commentary.cpp fence.cpp gateway.cpp link.cpp main.cpp ovsdb.cpp settings.cpp tables.cpp
  transaction.cpp vtep.cpp)
ifmap_configure(l2gw-agent)
target_compile_definitions(l2gw-agent PRIVATE IFMAP_VERSION="${PROJECT_VERSION}")
target_link_libraries(l2gw-agent PRIVATE ifmap_program ifmap::http ifmap::reconcile Boost::json OpenSSL::SSL)
