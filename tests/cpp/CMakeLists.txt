file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
if(EMSCRIPTEN)
  list(FILTER test_sources EXCLUDE REGEX "/native/[^/]*$")
endif()
add_executable(splatpack_tests ${test_sources})
target_link_libraries(splatpack_tests PRIVATE splatpack::core)
target_include_directories(splatpack_tests PRIVATE .)
# Optimising Catch2's macros takes far longer than running them.
target_compile_options(splatpack_tests PRIVATE -O0 -Wall -Wextra)
target_precompile_headers(splatpack_tests PRIVATE catch.hpp)

if(EMSCRIPTEN)
  # Catch2 3 comes as a native library only, so WASM uses the single header of Catch2 2. It is copied by itself to keep
  # the host headers beside it out of the build.
  configure_file("${SPLATPACK_CATCH2_HEADER}" include/catch2/catch.hpp COPYONLY)
  target_include_directories(splatpack_tests SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
  target_sources(splatpack_tests PRIVATE wasm_main.cpp)
  set_source_files_properties(wasm_main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  # Exceptions would make Emscripten build a second C++ library. Without them, a failed REQUIRE ends the run.
  target_compile_options(splatpack_tests PRIVATE -fno-exceptions)
  target_link_options(splatpack_tests PRIVATE
    -O0 -fno-exceptions -sNODERAWFS -sEXIT_RUNTIME -sSTACK_SIZE=1MB -sALLOW_MEMORY_GROWTH)
  set_target_properties(splatpack_tests PROPERTIES SUFFIX .cjs)
else()
  find_package(Catch2 3 REQUIRED)
  target_link_libraries(splatpack_tests PRIVATE splatpack_native Catch2::Catch2WithMain)
endif()
