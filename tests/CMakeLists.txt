find_package(GTest REQUIRED CONFIG)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC oddsmith oddsmith_internal GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PUBLIC ODDSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the library, and optimising them would double the build.
target_compile_options(test_support PUBLIC -O0)

# One program per folder of *_test.cpp files.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
if(NOT ODDSMITH_FILES)
  list(REMOVE_ITEM folders files)
endif()
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE test_support)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
endforeach()
if(TARGET files_test)
  # The tests write their fixtures with the same libraries.
  target_link_libraries(files_test PRIVATE oddsmith::files oddsmith_file_formats)
endif()
