find_package(GTest REQUIRED)
include(GoogleTest)

set(IFMAP_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Recordings of real servers. The tests that need them are skipped without")

function(ifmap_test name)
  add_executable(${name} ${ARGN})
  ifmap_configure(${name})
  # Optimising tests takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  # And reading GoogleTest's headers for each file takes longer than the files.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name} PRIVATE ifmap::mock ifmap::relay pugixml::pugixml GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

ifmap_test(unit_tests
  unit/config_test.cpp unit/diff_test.cpp unit/digest_test.cpp unit/feed_options_test.cpp unit/formats_test.cpp
  unit/feed_health_test.cpp unit/graph_test.cpp unit/publishing_test.cpp unit/redelivery_test.cpp unit/work_queue_test.cpp
  unit/keeping_test.cpp unit/local_test.cpp unit/planner_test.cpp unit/protocol_test.cpp unit/reading_test.cpp
  unit/recordings_test.cpp unit/rebase_test.cpp unit/relay_plan_test.cpp unit/server_choice_test.cpp unit/storage_test.cpp
  unit/rotating_test.cpp unit/subgraph_test.cpp unit/synchronizer_test.cpp unit/versions_test.cpp)
target_link_libraries(unit_tests PRIVATE ifmap::reconcile Boost::json)
target_compile_definitions(unit_tests PRIVATE IFMAP_TEST_DATA="${IFMAP_TEST_DATA}")

# A program of its own, because it replaces operator new.
ifmap_test(out_of_memory_tests unit/out_of_memory_test.cpp support/failing_new.cpp)

ifmap_test(integration_tests
  integration/application_test.cpp integration/cache_test.cpp integration/contrail_api_recordings_test.cpp integration/contrail_api_test.cpp
  integration/contrail_discovery_test.cpp integration/failover_test.cpp
  integration/dialect_test.cpp integration/election_test.cpp integration/host_process_test.cpp
  integration/introspection_test.cpp integration/l2gw_devices_test.cpp integration/l2gw_test.cpp
  integration/introspection_secrets_test.cpp integration/recent_changes_test.cpp integration/rotation_test.cpp
  integration/systemd_test.cpp integration/kills_test.cpp integration/limits_test.cpp integration/network_test.cpp
  integration/publisher_test.cpp integration/relay_guards_test.cpp integration/relay_test.cpp
  integration/session_test.cpp integration/source_of_truth_test.cpp integration/standby_test.cpp
  integration/transport_test.cpp integration/waiting_test.cpp integration/zookeeper_test.cpp support/fake_dns.cpp)
target_link_libraries(integration_tests PRIVATE ifmap::zookeeper Boost::json OpenSSL::SSL ${ZOOKEEPER_LIBRARY})
target_compile_definitions(integration_tests PRIVATE THREADED IFMAP_COMMAND="$<TARGET_FILE:ifmap_command>"
  IFMAP_TEST_DATA="${IFMAP_TEST_DATA}" IFMAP_AGENT="$<TARGET_FILE:l2gw-agent>" IFMAP_EXAMPLES="${PROJECT_SOURCE_DIR}/docs/examples")
add_dependencies(integration_tests ifmap_command l2gw-agent)

if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  add_executable(failover_benchmark bench/failover_benchmark.cpp)
  ifmap_configure(failover_benchmark)
  target_link_libraries(failover_benchmark PRIVATE ifmap::mock Threads::Threads)

  add_executable(benchmark bench/benchmark.cpp bench/child.cpp bench/loopback.cpp bench/replay_server.cpp
                 bench/publishing.cpp bench/relay.cpp bench/replies.cpp bench/shapes.cpp bench/standby.cpp bench/trials.cpp)
  ifmap_configure(benchmark)
  target_link_libraries(benchmark PRIVATE ifmap::mock ifmap::relay OpenSSL::SSL pugixml::pugixml Threads::Threads)
  target_compile_definitions(benchmark PRIVATE IFMAP_COMMAND="$<TARGET_FILE:ifmap_command>")
  add_dependencies(benchmark ifmap_command)
  set_target_properties(benchmark PROPERTIES UNITY_BUILD ON)

  # The example is built for real by Package.Install. Here it is only put before the warnings and clang-tidy.
  add_library(control_node_example OBJECT ../docs/examples/control-node/main.cpp)
  ifmap_configure(control_node_example)
  set_target_properties(control_node_example PROPERTIES USES_IFMAP_MACRO ON)
  target_compile_options(control_node_example PRIVATE -O0)
  target_link_libraries(control_node_example PRIVATE ifmap::client ifmap::zookeeper)

  file(GLOB page_tests CONFIGURE_DEPENDS page/*.test.js)
  foreach(page_test IN LISTS page_tests)
    cmake_path(GET page_test STEM name)
    add_test(NAME Page.${name} COMMAND node --test ${page_test} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page)
    set_tests_properties(Page.${name} PROPERTIES ENVIRONMENT IFMAP_COMMAND=$<TARGET_FILE:ifmap_command>)
  endforeach()
  add_test(NAME Build.Layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
  add_test(NAME Docs.OptionsAreUpToDate
    COMMAND diff -u ${PROJECT_SOURCE_DIR}/docs/options.md ${PROJECT_BINARY_DIR}/reference/options.md)
  add_test(NAME Alerts.Rules COMMAND promtool test rules ${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yml)
  add_test(NAME Package.Install
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/install.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()

# The shipped decision code in a world with virtual time, for the scenarios and the simulator.
add_library(simulated_world STATIC
  simulation/publishing.cpp simulation/referee.cpp simulation/schedule.cpp simulation/script.cpp simulation/world.cpp)
ifmap_configure(simulated_world)
target_link_libraries(simulated_world PUBLIC ifmap::client)

set(IFMAP_SCHEDULES 20000 CACHE STRING "How many schedules the simulator test runs")
ifmap_test(scenario_tests scenarios/scenario_test.cpp simulation/broken_rules_test.cpp simulation/device_test.cpp)
target_link_libraries(scenario_tests PRIVATE simulated_world ifmap::reconcile)
target_compile_definitions(scenario_tests PRIVATE
  IFMAP_SCHEDULES=${IFMAP_SCHEDULES} IFMAP_SCENARIOS="${CMAKE_CURRENT_SOURCE_DIR}/scenarios")

add_executable(simulator simulation/simulator.cpp)
ifmap_configure(simulator)
target_link_libraries(simulator PRIVATE simulated_world Threads::Threads)
add_test(NAME Simulator.Schedules COMMAND simulator ${IFMAP_SCHEDULES})
# In these, a standby adds and deletes an item within one reply, and then takes over.
foreach(seed IN ITEMS 898758 919614)
  add_test(NAME Simulator.Seed${seed} COMMAND simulator 1 ${seed})
endforeach()
math(EXPR schedules_with_an_api "${IFMAP_SCHEDULES} / 2")
add_test(NAME Simulator.SchedulesWithAnApi COMMAND simulator ${schedules_with_an_api} --api)
math(EXPR schedules_with_digests "${IFMAP_SCHEDULES} / 4")
add_test(NAME Simulator.SchedulesWithDigests COMMAND simulator ${schedules_with_digests} --digests)
set_tests_properties(Simulator.Schedules Simulator.SchedulesWithAnApi Simulator.SchedulesWithDigests
                     PROPERTIES RUN_SERIAL ON)

file(GLOB transcripts CONFIGURE_DEPENDS command/*.md ${PROJECT_SOURCE_DIR}/docs/start-*.md
     ${PROJECT_SOURCE_DIR}/docs/digest.md ${PROJECT_SOURCE_DIR}/docs/runbook.md)
if(CMAKE_CXX_FLAGS MATCHES "sanitize") # A sanitizer ends a process whose memory runs out.
  list(FILTER transcripts EXCLUDE REGEX "short_of_memory")
endif()
foreach(transcript IN LISTS transcripts)
  cmake_path(GET transcript STEM name)
  add_test(NAME Command.${name}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/command/transcript.sh $<TARGET_FILE_DIR:ifmap_command> ${transcript})
endforeach()

add_subdirectory(released)
