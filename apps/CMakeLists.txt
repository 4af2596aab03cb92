file(GLOB sources CONFIGURE_DEPENDS *.cpp)
find_package(CLI11 REQUIRED)
add_executable(slant ${sources})
target_link_libraries(slant PRIVATE slant::pipelines CLI11::CLI11)
set_target_properties(slant PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
slant_configure_program(slant)
# Parsing arguments takes no time; optimising CLI11 does.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)
