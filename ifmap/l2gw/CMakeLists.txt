add_executable(l2gw-agent
  commentary.cpp fence.cpp gateway.cpp link.cpp main.cpp ovsdb.cpp tables.cpp transaction.cpp vtep.cpp)
ifmap_configure(l2gw-agent)
target_link_libraries(l2gw-agent PRIVATE ifmap_program ifmap::reconcile Boost::json OpenSSL::SSL)
