cmake_minimum_required(VERSION 3.22)
project(oddsmith VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Logistic regression from raw file to defensible answer")

option(ODDSMITH_FILES "Build the file readers and the command" ON)
option(ODDSMITH_TESTS "Build the tests" OFF)
option(ODDSMITH_BENCH "Build the benchmarks" OFF)
option(ODDSMITH_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The hot loops are vectorised by hand, so -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

# Fused multiply-adds appear only where a kernel asks for them, so results do not depend on the compiler.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -fno-semantic-interposition)
if(ODDSMITH_WERROR)
  add_compile_options(-Werror)
endif()

add_subdirectory(src)
if(ODDSMITH_FILES)
  add_subdirectory(src/files)
endif()
if(ODDSMITH_FILES AND TARGET oddsmith::files)
  add_subdirectory(cli)
endif()
if(ODDSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
