option(SLANT_UNITY_TESTS "Compile each folder of tests as one file, which halves a cold build" ON)

find_package(Catch2 REQUIRED)
add_library(slant_test_main STATIC support/main.cpp)
target_link_libraries(slant_test_main PUBLIC Catch2::Catch2)
target_include_directories(slant_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(slant_test_main PRIVATE -O0)
slant_configure_program(slant_test_main)

if(SLANT_BUILD_KERNELS)
  add_subdirectory(cuda)
endif()
if(NOT SLANT_BUILD_TESTS)
  return()
endif()

# One program a folder: tests/align/*_test.cpp become align_tests.
file(GLOB all_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS all_sources)
  cmake_path(GET source PARENT_PATH folder)
  if(NOT TARGET ${folder}_tests)
    add_executable(${folder}_tests)
    target_link_libraries(${folder}_tests PRIVATE slant_test_main slant::pipelines)
    set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ${SLANT_UNITY_TESTS} UNITY_BUILD_BATCH_SIZE 0)
    slant_configure_program(${folder}_tests)
    add_test(NAME ${folder} COMMAND ${folder}_tests)
  endif()
  target_sources(${folder}_tests PRIVATE ${source})
endforeach()

# These drive the built program, so optimising them would only slow the build.
add_dependencies(command_tests slant)
target_compile_definitions(command_tests PRIVATE SLANT_PROGRAM="$<TARGET_FILE:slant>")
target_compile_options(command_tests PRIVATE -O0)

# A CUDA module that computes on the CPU, and can be made to fail.
add_library(slant_fake_gpu MODULE command/fake_gpu/module.cpp "$<FILTER:$<TARGET_OBJECTS:slant>,INCLUDE,/cpu_backend>")
target_include_directories(slant_fake_gpu PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(slant_fake_gpu PRIVATE slant::slant)
target_compile_options(slant_fake_gpu PRIVATE -O1)
slant_configure_program(slant_fake_gpu)
add_dependencies(command_tests slant_fake_gpu)
target_compile_definitions(command_tests PRIVATE SLANT_FAKE_MODULE="$<TARGET_FILE:slant_fake_gpu>")

add_subdirectory(headers)
