# Which directory may include the private headers of which. Every build runs this: cmake -P cmake/layers.cmake
#
# A directory may include its own headers, those of base/, and those that its line lists. Public headers are open
# to whoever links their library, and themselves include no private one.
cmake_minimum_required(VERSION 3.25)

set(layers
  "base:"
  "base/http:"
  "db:"
  "db/reconcile:"
  "discovery:           base/http"
  "discovery/zookeeper: base/http discovery/internal"
  "ifmap/contrail:      base/http db/internal discovery/internal ifmap/protocol"
  "ifmap/protocol:      db/internal"
  "ifmap/session:       base/http ifmap/protocol"
  "ifmap/sync:          db/internal discovery/internal ifmap/protocol"
  "ifmap/formats:       db/internal ifmap/contrail ifmap/protocol"
  "ifmap/client:        base/http db/internal discovery/internal ifmap/contrail ifmap/formats ifmap/protocol ifmap/session ifmap/sync"
  "ifmap/introspection: base/http db/internal ifmap/client ifmap/contrail ifmap/formats"
  "ifmap/publisher:     base/http db/internal ifmap/client ifmap/contrail ifmap/protocol ifmap/session ifmap/sync"
  "ifmap/relay:         base/http db/internal ifmap/client ifmap/protocol"
  "ifmap/mock:          base/http db/internal ifmap/protocol"
  "ifmap/program:       base/http discovery/internal ifmap/client ifmap/contrail ifmap/introspection"
  "ifmap/cli:           base/http db/internal discovery/internal ifmap/client ifmap/contrail ifmap/formats ifmap/introspection ifmap/program ifmap/protocol ifmap/publisher ifmap/sync"
  "ifmap/l2gw:          base/http db/internal ifmap/program"
  "ifmap/reference:     ifmap/cli ifmap/l2gw ifmap/program")

if(NOT ROOT)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH ROOT)
endif()

foreach(line IN LISTS layers)
  string(REGEX MATCHALL "[^: ]+" words "${line}")
  list(POP_FRONT words layer)
  set(open_to_${layer} base ${layer} ${words})
endforeach()

# The innermost directory around `path` that has a line, or that is an internal/ one. Empty if there is none.
function(layer_of path result)
  while(path AND NOT DEFINED open_to_${path} AND NOT path MATCHES "/internal$")
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/base/*pp ${ROOT}/db/*pp ${ROOT}/discovery/*pp ${ROOT}/ifmap/*pp)
foreach(file IN LISTS files)
  layer_of(${file} layer)
  # A library's internal/ holds the headers that it declares for the rest of the project.
  string(REGEX REPLACE "/internal$" "" layer "${layer}")
  set(open ${open_to_${layer}} ${layer}/internal)
  if(file MATCHES "/include/")
    set(open "")
  elseif(NOT layer)
    message(SEND_ERROR "${file} is in a directory that has no line in cmake/layers.cmake")
  endif()

  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^\"<]*.([^\">]*).*" "\\1" header "${line}")
    if(header MATCHES "\\.\\./")
      message(SEND_ERROR "${file} must include ${header} by its path from the root")
    elseif(EXISTS ${ROOT}/${header})
      layer_of(${header} owner)
      if(NOT owner IN_LIST open OR (file MATCHES "/internal/" AND header MATCHES "/src/"))
        message(SEND_ERROR "${file} may not include ${header}; see cmake/layers.cmake")
      endif()
    endif()
  endforeach()
endforeach()
