# The shipped decision code in a world with virtual time, for the scenarios and the simulator.
add_library(simulated_world STATIC database.cpp publishing.cpp referee.cpp referee_commits.cpp referee_delays.cpp
  schedule.cpp script.cpp world.cpp)
ifmap_configure(simulated_world)
target_link_libraries(simulated_world PUBLIC ifmap::client)

ifmap_test(scenario_tests simulation ../scenarios/scenario_test.cpp broken_rules_test.cpp device_test.cpp
  known_troubles_test.cpp)
target_link_libraries(scenario_tests PRIVATE simulated_world ifmap::reconcile)

add_executable(simulator simulator.cpp)
ifmap_configure(simulator)
target_link_libraries(simulator PRIVATE simulated_world Threads::Threads)

if(is_sanitized)
  set(schedules 30)
else()
  set(schedules 1000)
endif()
foreach(mode IN ITEMS markers api digests)
  ifmap_command_test(Simulator.Schedules/${mode} simulation simulator ${schedules} --${mode})
endforeach()
# In these, a standby adds and deletes an item within one reply, and then takes over.
foreach(seed IN ITEMS 898758 919614)
  ifmap_command_test(Simulator.Seed${seed} simulation simulator 1 ${seed} --markers)
endforeach()

ifmap_command_test(SlowSimulator.AllTables slow simulator 20000)
set_tests_properties(SlowSimulator.AllTables PROPERTIES RUN_SERIAL ON TIMEOUT 3600)
