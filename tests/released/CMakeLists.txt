ifmap_test(released_tests
  0.1.0/files_test.cpp 0.1.0/api/client_test.cpp 0.1.0/api/db_test.cpp 0.1.0/api/discovery_test.cpp
  0.1.0/api/mock_test.cpp 0.1.0/api/reconcile_test.cpp 0.1.0/api/session_test.cpp 0.1.0/api/snapshot_test.cpp
  0.2.0/files_test.cpp 0.2.0/api/calls_test.cpp 0.2.0/api/fields_test.cpp)
set_target_properties(released_tests PROPERTIES USES_IFMAP_MACRO ON)
target_link_libraries(released_tests PRIVATE ifmap::client ifmap::reconcile ifmap::zookeeper Boost::headers)
target_compile_definitions(released_tests PRIVATE IFMAP_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}")

set(here ${CMAKE_CURRENT_SOURCE_DIR})
foreach(release IN ITEMS 0.1.0 0.2.0)
  add_test(NAME Released.${release}.Headers COMMAND bash ${here}/check_headers.sh ${here}/${release})
  foreach(part IN ITEMS Command Introspection)
    string(TOLOWER ${part} list)
    add_test(NAME Released.${release}.${part}
      COMMAND bash ${here}/check_list.sh ${here}/${release}/${list}.txt
              bash ${here}/list_${list}.sh $<TARGET_FILE:ifmap_command>)
  endforeach()
endforeach()
