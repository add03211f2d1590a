find_package(CLI11 2.1 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(oddsmith_cli ${sources})
set_target_properties(oddsmith_cli PROPERTIES OUTPUT_NAME oddsmith)
target_link_libraries(oddsmith_cli PRIVATE oddsmith::files oddsmith::oddsmith CLI11::CLI11 fmt::fmt)
# Parsing a command line takes no time, and optimising the parser would take half a minute.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
