cmake_minimum_required(VERSION 3.25)
project(ifmap-client VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Mirrors an IF-MAP configuration graph, and fails over without false deletes")

option(IFMAP_BUILD_COMMAND "Build the ifmap command and the L2 gateway agent" ${PROJECT_IS_TOP_LEVEL})
option(IFMAP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(IFMAP_WITH_ZOOKEEPER "Build ifmap::zookeeper" OFF)
option(IFMAP_FUZZ "Build the fuzzers, which needs Clang" OFF)
if(IFMAP_BUILD_TESTS)
  set(IFMAP_BUILD_COMMAND ON)
endif()
if(IFMAP_BUILD_COMMAND)
  set(IFMAP_WITH_ZOOKEEPER ON)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json program_options url)
find_package(OpenSSL 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(ZLIB REQUIRED)
# Its functions are compiled into ours, so there is nothing to link.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

include(GNUInstallDirs)
include(cmake/targets.cmake)

add_subdirectory(base)
add_subdirectory(db)
add_subdirectory(discovery)
add_subdirectory(ifmap)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/packaging.cmake)
endif()

if(IFMAP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(IFMAP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
