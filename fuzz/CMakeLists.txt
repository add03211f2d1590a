# Only what parses is traced, since tracing the arithmetic would slow every test.
file(GLOB parsers "${PROJECT_SOURCE_DIR}/src/formula/*.cpp" "${PROJECT_SOURCE_DIR}/src/design/*.cpp"
     "${PROJECT_SOURCE_DIR}/src/base/text.cpp" "${PROJECT_SOURCE_DIR}/src/present/model_file.cpp")
list(FILTER parsers EXCLUDE REGEX "/(tile|pass)[.]cpp$")
set_source_files_properties(${parsers} TARGET_DIRECTORY oddsmith
                            PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
target_compile_options(oddsmith_files PRIVATE -fsanitize=fuzzer-no-link)

foreach(name IN ITEMS formula hypothesis layout model)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE oddsmith::files oddsmith_internal)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(all_tests ${name}_fuzzer)
  add_test(NAME ${name}_corpus COMMAND ${name}_fuzzer -runs=0 "${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name}")
endforeach()
