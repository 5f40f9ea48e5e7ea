# Each test has one label, by which ./dev chooses. docs/development.md lists them.
find_package(GTest REQUIRED)
include(GoogleTest)

set(IFMAP_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Recordings of real servers. The tests that need them are skipped without")
if(CMAKE_CXX_FLAGS MATCHES "sanitize")
  set(is_sanitized ON)
  add_compile_definitions(IFMAP_SANITIZED)
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

configure_file(support/paths.cpp.in paths.cpp @ONLY)
add_library(test_paths OBJECT ${CMAKE_CURRENT_BINARY_DIR}/paths.cpp)
ifmap_configure(test_paths)

# A GoogleTest program. Its suites whose names begin with Slow get the label slow, and the others `label`.
function(ifmap_test name label)
  add_executable(${name} ${ARGN})
  ifmap_configure(${name})
  # Optimising tests takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE test_paths ifmap::mock ifmap::relay pugixml::pugixml GTest::gtest_main)
  set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  gtest_discover_tests(${name} ${discovery} TEST_FILTER -Slow* PROPERTIES LABELS ${label})
  gtest_discover_tests(${name} ${discovery} TEST_FILTER Slow* PROPERTIES LABELS slow)
endfunction()

# Any other test: the arguments are its command.
function(ifmap_command_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endfunction()

# For a program from the manual.
function(ifmap_example name)
  ifmap_configure(${name})
  set_target_properties(${name} PROPERTIES USES_IFMAP_MACRO ON)
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ifmap::client ifmap::zookeeper)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
ifmap_test(unit_tests unit ${sources})
target_link_libraries(unit_tests PRIVATE ifmap::reconcile Boost::json)

# A program of its own, because it replaces operator new.
ifmap_test(out_of_memory_tests memory memory/out_of_memory_test.cpp memory/failing_new.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS integration/*.cpp)
ifmap_test(integration_tests integration ${sources} support/fake_dns.cpp)
target_link_libraries(integration_tests PRIVATE ifmap::zookeeper Boost::json OpenSSL::SSL ${ZOOKEEPER_LIBRARY})
target_compile_definitions(integration_tests PRIVATE THREADED)
add_dependencies(integration_tests ifmap_command l2gw-agent)

set(run_transcript bash ${here}/command/transcript.sh $<TARGET_FILE_DIR:ifmap_command>)
file(GLOB transcripts CONFIGURE_DEPENDS command/*.md ${PROJECT_SOURCE_DIR}/docs/start-*.md
     ${PROJECT_SOURCE_DIR}/docs/digest.md ${PROJECT_SOURCE_DIR}/docs/runbook.md)
if(is_sanitized) # A sanitizer ends a process whose memory or descriptors run out.
  list(FILTER transcripts EXCLUDE REGEX "short_of_memory")
endif()
foreach(transcript IN LISTS transcripts)
  cmake_path(GET transcript STEM name)
  ifmap_command_test(Command.${name} command ${run_transcript} ${transcript})
endforeach()

add_subdirectory(simulation)
add_subdirectory(released)
if(is_sanitized)
  return()
endif()

add_subdirectory(bench)

file(GLOB page_tests CONFIGURE_DEPENDS page/*.test.js)
foreach(page_test IN LISTS page_tests)
  cmake_path(GET page_test STEM name)
  ifmap_command_test(Page.${name} page env IFMAP_COMMAND=$<TARGET_FILE:ifmap_command> node --test ${page_test})
endforeach()

ifmap_command_test(Build.Layers unit bash ${here}/layers.sh ${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
ifmap_command_test(Docs.OptionsAreUpToDate unit
  diff -u ${PROJECT_SOURCE_DIR}/docs/options.md ${PROJECT_BINARY_DIR}/reference/options.md)
ifmap_command_test(Alerts.Rules command promtool test rules ${here}/alerts_test.yml)
ifmap_command_test(Package.Install package bash ${here}/package/install.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
ifmap_command_test(Package.Debian package bash ${here}/package/debian.sh ${PROJECT_BINARY_DIR})
ifmap_command_test(Package.Static package
  bash ${here}/command/transcript.sh ${PROJECT_BINARY_DIR}/../static/bin ${here}/package/static.md)

# Package.Install builds the example for real. Here it is only put before the warnings and clang-tidy.
add_library(control_node_example OBJECT ../docs/examples/control-node/main.cpp)
ifmap_example(control_node_example)
