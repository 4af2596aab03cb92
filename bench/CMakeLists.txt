# Each source is a program, bench_NAME, that the script of the same name compares with a peer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE slant::pipelines)
  slant_configure_program(bench_${name})
endforeach()
