# The only library code that includes Asio, Beast or OpenSSL, because they are slow to compile.
ifmap_library(http
  call.cpp certificate.cpp connection.cpp loop.cpp message.cpp server.cpp trust.cpp unix_socket.cpp url.cpp)
target_link_libraries(ifmap_http PRIVATE Boost::url OpenSSL::SSL Threads::Threads)
