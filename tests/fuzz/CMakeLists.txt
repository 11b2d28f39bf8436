# Built only by scripts/fuzz.js, which gives the whole build libFuzzer's instrumentation.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE splatpack_native)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
