# Built with the project, because it shares the command's options.
add_executable(l2gw-agent
  commentary.cpp fence.cpp gateway.cpp link.cpp main.cpp ovsdb.cpp tables.cpp transaction.cpp vtep.cpp)
ifmap_configure(l2gw-agent)
target_link_libraries(l2gw-agent PRIVATE ifmap_command_line ifmap::reconcile Boost::json OpenSSL::SSL)
