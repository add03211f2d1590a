# Loaded by the Python harness, so that oddsmith and its peers read the same arrays.
add_library(oddsmith_bench MODULE driver.cpp)
target_link_libraries(oddsmith_bench PRIVATE oddsmith oddsmith_internal)
