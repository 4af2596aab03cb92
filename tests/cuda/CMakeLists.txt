# NAME_test.cu becomes NAME_gpu through nvcc, and NAME_address and NAME_thread through g++ and the emulator.
file(GLOB tests CONFIGURE_DEPENDS *_test.cu)

add_subdirectory(emulator)
foreach(source IN LISTS tests)
  string(REGEX REPLACE ".*/(.*)_test.cu" "\\1" name ${source})
  foreach(sanitizer address thread)
    slant_add_emulated(${name}_${sanitizer} ${source} ${sanitizer})
    target_link_libraries(${name}_${sanitizer} PRIVATE slant_test_main)
    add_test(NAME ${name}_${sanitizer} COMMAND ${SLANT_SANITIZED} $<TARGET_FILE:${name}_${sanitizer}>)
  endforeach()
endforeach()

if(NOT SLANT_CUDA)
  return()
endif()

foreach(source IN LISTS tests)
  string(REGEX REPLACE ".*/(.*)_test.cu" "\\1_gpu" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE slant_test_main slant::cuda)
  slant_configure_program(${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu
    SKIP_REGULAR_EXPRESSION "cannot open the GPU: (CUDA driver version is insufficient|no CUDA-capable device)")
endforeach()

add_test(NAME nn_plans COMMAND nn_gpu [plans])

add_subdirectory(headers)
