# Private: the only code that includes Asio, Beast or OpenSSL, because they are slow to compile.
ifmap_library(http certificate.cpp connection.cpp message.cpp server.cpp trust.cpp url.cpp loop.cpp)
target_include_directories(ifmap_http PRIVATE ../include)
target_link_libraries(ifmap_http PRIVATE Boost::url OpenSSL::SSL Threads::Threads)
