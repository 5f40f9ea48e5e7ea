# Every target waits for this, so a forbidden #include fails the build.
add_custom_target(ifmap_layers COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_DIR}/layers.cmake
                  COMMENT "Checking the layers")

# In a unity build, the target's files of each directory are one unit. So a change compiles only its directory
# again, and yet the standard headers are not read for every file.
function(ifmap_group_by_directory target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Settings for everything that this project compiles. Private headers are included by their path from the root.
function(ifmap_configure target)
  add_dependencies(${target} ifmap_layers)
  ifmap_group_by_directory(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${XXHASH_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:USES_IFMAP_MACRO>>>:IFMAP_NO_MACRO>)
  target_link_libraries(${target} PRIVATE ${fmt_library})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual
    # Options are aggregates whose fields are meant to be left out.
    -Wno-missing-field-initializers)
endfunction()

# Defines ifmap::<name> from the given sources, with its public headers in ./include.
function(ifmap_library name)
  add_library(ifmap_${name} STATIC ${ARGN})
  add_library(ifmap::${name} ALIAS ifmap_${name})
  ifmap_configure(ifmap_${name})
  set_target_properties(ifmap_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  target_compile_options(ifmap_${name} PRIVATE -fno-semantic-interposition -fno-plt)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(ifmap_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  endif()
  if(NOT name STREQUAL base)
    target_link_libraries(ifmap_${name} PUBLIC ifmap::base)
  endif()
endfunction()
