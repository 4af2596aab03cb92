# Flags for Slant's own programs. They never reach a project that uses the library.
function(slant_configure_program target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow
    $<$<BOOL:${SLANT_WERROR}>:-Werror>
    $<$<BOOL:${SLANT_ARCH}>:-march=${SLANT_ARCH}>)
endfunction()
