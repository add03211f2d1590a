find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(oddsmith_python NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(oddsmith_python PRIVATE oddsmith oddsmith_internal)
# The warnings that this project asks for are not those that nanobind is written to.
target_compile_options(nanobind-static PRIVATE -w)
target_link_options(oddsmith_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set(package "${CMAKE_CURRENT_BINARY_DIR}/oddsmith")
set_target_properties(oddsmith_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS oddsmith_python LIBRARY DESTINATION oddsmith COMPONENT python)
else()
  # With these links, PYTHONPATH=build/python imports the package as it is being edited.
  file(MAKE_DIRECTORY "${package}")
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/oddsmith" oddsmith/*.py oddsmith/*.pyi)
  foreach(module IN LISTS modules)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/oddsmith/${module}" "${package}/${module}" SYMBOLIC)
  endforeach()
endif()
