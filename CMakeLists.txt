cmake_minimum_required(VERSION 3.24)
project(splatpack LANGUAGES CXX)

option(SPLATPACK_TESTS "Build the Catch2 tests" OFF)
option(SPLATPACK_SANITIZE "Build natively under ASan and UBSan" OFF)
set(SPLATPACK_SIMDJSON_DIR "${PROJECT_SOURCE_DIR}/node_modules/@nozbe/simdjson/src"
    CACHE PATH "The folder that holds simdjson.h and simdjson.cpp")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(splatpack_core STATIC ${core_sources} "${SPLATPACK_SIMDJSON_DIR}/simdjson.cpp")
add_library(splatpack::core ALIAS splatpack_core)
target_compile_features(splatpack_core PUBLIC cxx_std_20)
target_include_directories(splatpack_core PUBLIC src)
target_include_directories(splatpack_core SYSTEM PUBLIC "${SPLATPACK_SIMDJSON_DIR}")
target_compile_definitions(splatpack_core PUBLIC SIMDJSON_EXCEPTIONS=0)
# Without contraction into fused multiply-adds, native and WASM builds give the same bits.
target_compile_options(splatpack_core PUBLIC -ffp-contract=off PRIVATE -fno-exceptions -Wall -Wextra -Wshadow)
set_source_files_properties("${SPLATPACK_SIMDJSON_DIR}/simdjson.cpp"
  PROPERTIES COMPILE_OPTIONS -w SKIP_PRECOMPILE_HEADERS ON)
# Parsing these takes most files longer than compiling them.
target_precompile_headers(splatpack_core PRIVATE
  <algorithm> <array> <cmath> <memory> <optional> <span> <string> <variant> <vector> src/core/simd.hpp)
set_target_properties(splatpack_core PROPERTIES CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(EMSCRIPTEN)
  target_compile_options(splatpack_core PUBLIC -msimd128 -Wno-version-check)
  target_link_options(splatpack_core PUBLIC -msimd128 -Wno-version-check)
  # Every user downloads these. Their kernels are SIMD already, and the compiler's own vector loops only add bytes.
  file(GLOB hand_vectorised src/splat/*.cpp src/formats/ply/*.cpp)
  set_source_files_properties(${hand_vectorised} PROPERTIES COMPILE_OPTIONS "-O2;-fno-vectorize;-mllvm;-unroll-runtime=false")
  # Every page that streams downloads these, and their loops gain little from being unrolled.
  file(GLOB level_chooser src/lod/*.cpp)
  set_source_files_properties(${level_chooser} PROPERTIES COMPILE_OPTIONS "-O2;-fno-vectorize;-fno-unroll-loops")
  # Code that runs once a file is built for size.
  set_source_files_properties(
    src/core/text.cpp src/formats/ply/header.cpp src/formats/ply/fields.cpp
    PROPERTIES COMPILE_OPTIONS -Oz SKIP_PRECOMPILE_HEADERS ON)
  add_subdirectory(bindings)
else()
  # SIMDe stands in for wasm_simd128.h.
  find_path(SPLATPACK_SIMDE_DIR simde/wasm/simd128.h REQUIRED)
  target_include_directories(splatpack_core SYSTEM PUBLIC "${SPLATPACK_SIMDE_DIR}")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(splatpack_core PUBLIC -msse4.2)
  endif()
  if(SPLATPACK_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    target_compile_options(splatpack_core PUBLIC ${sanitizers})
    target_link_options(splatpack_core PUBLIC ${sanitizers})
  endif()
endif()

if(SPLATPACK_TESTS)
  add_subdirectory(tests/cpp)
  if(NOT EMSCRIPTEN)
    add_subdirectory(tests/fuzz)
    # For a test and for clang-tidy, on the core that is built already.
    add_executable(pack_ply EXCLUDE_FROM_ALL examples/native/pack_ply.cpp)
    target_link_libraries(pack_ply PRIVATE splatpack::core)
  endif()
endif()
