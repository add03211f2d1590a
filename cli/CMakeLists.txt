find_package(CLI11 2.1 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/command_line[.]cpp$")
add_executable(oddsmith_cli ${sources})
set_target_properties(oddsmith_cli PROPERTIES OUTPUT_NAME oddsmith)

# Parsing a command line takes no time, and optimising the parser would take half a minute. It is
# linked last, or its unoptimised copies of std::string's functions would serve the whole program.
add_library(oddsmith_parser STATIC command_line.cpp)
target_compile_options(oddsmith_parser PRIVATE -O0)
target_include_directories(oddsmith_parser PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(oddsmith_parser PRIVATE CLI11::CLI11 fmt::fmt)
target_link_libraries(oddsmith_cli PRIVATE oddsmith::files oddsmith::oddsmith oddsmith_parser fmt::fmt)
