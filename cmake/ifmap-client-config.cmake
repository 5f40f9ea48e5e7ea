include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.81 CONFIG COMPONENTS json program_options url)
find_dependency(OpenSSL 3)
find_dependency(pugixml)
find_dependency(fmt 9)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/ifmap-client-targets.cmake)
