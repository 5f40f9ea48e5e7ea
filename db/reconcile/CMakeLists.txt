ifmap_library(reconcile src/difference.cpp src/planner.cpp src/reconciler.cpp)
target_link_libraries(ifmap_reconcile PRIVATE Threads::Threads)
