# NAME.cu is a program, bench_cuda_NAME. NAME_cpu.cpp holds its CPU peer, which g++ compiles as it does the command.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  file(GLOB peer CONFIGURE_DEPENDS ${name}_cpu.cpp)
  add_executable(bench_cuda_${name} ${source} ${peer})
  target_link_libraries(bench_cuda_${name} PRIVATE slant::cuda)
  slant_configure_program(bench_cuda_${name})
endforeach()
