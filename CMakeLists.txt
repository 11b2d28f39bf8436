cmake_minimum_required(VERSION 3.24)
project(splatpack VERSION 0.1.0 LANGUAGES CXX)

option(SPLATPACK_BUILD_API "Build the C++ API and the native tool, which need zlib, zstd and libwebp" ${PROJECT_IS_TOP_LEVEL})
option(SPLATPACK_TESTS "Build the Catch2 tests" OFF)
option(SPLATPACK_SANITIZE "Build natively under ASan and UBSan" OFF)
set(SPLATPACK_SIMDJSON_DIR "${PROJECT_SOURCE_DIR}/node_modules/@nozbe/simdjson/src"
    CACHE PATH "The folder that holds simdjson.h and simdjson.cpp. Without them, find_package looks for simdjson")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT SPLATPACK_SANITIZE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The core has no I/O and no codec. Native sources are the readers of whole files, and the host on threads.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
set(native_pattern "/src/(native|read)/[^/]*$|/(file|meta)_reader\\.cpp$")
set(native_sources ${core_sources})
list(FILTER native_sources INCLUDE REGEX "${native_pattern}")
list(FILTER core_sources EXCLUDE REGEX "${native_pattern}")

# The settings of our own sources, and of all that include our headers.
add_library(splatpack_settings INTERFACE)

function(splatpack_compile_as_core target)
  target_link_libraries(${target} PUBLIC splatpack_settings)
  target_compile_options(${target} PRIVATE -fno-exceptions -Wall -Wextra
    "$<IF:$<CXX_COMPILER_ID:GNU>,-Wno-unknown-pragmas;-Wno-attributes,-Wshadow>")
  # Parsing these takes most files longer than compiling them.
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <coroutine> <deque> <functional> <memory>
    <optional> <span> <string> <variant> <vector> "${PROJECT_SOURCE_DIR}/src/core/simd.hpp")
  if(NOT EMSCRIPTEN)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  endif()
endfunction()

# Code that only coordinates, and so is built for size in WASM.
set(coordinating_pattern "/src/(ops|pipeline|scene)/[^/]*$|/(blind|file_writer|index_writer|meta_writer|parts|site_index|site_writer|encode|rate_encode|target|tasks|writing|palette_search|zip)\\.cpp$")
set(coordinating_sources ${core_sources})
list(FILTER coordinating_sources INCLUDE REGEX "${coordinating_pattern}")
# These have loops over splats.
list(FILTER coordinating_sources EXCLUDE REGEX "/(rows|row_store|simplify_tasks|store_operation)\\.cpp$")
list(REMOVE_ITEM core_sources ${coordinating_sources})
add_library(splatpack_coordinating OBJECT ${coordinating_sources})
splatpack_compile_as_core(splatpack_coordinating)
target_compile_options(splatpack_coordinating PRIVATE $<$<PLATFORM_ID:Emscripten>:-Oz>)

add_library(splatpack_core STATIC ${core_sources} $<TARGET_OBJECTS:splatpack_coordinating>)
add_library(splatpack::core ALIAS splatpack_core)
splatpack_compile_as_core(splatpack_core)
target_compile_features(splatpack_settings INTERFACE cxx_std_20)
target_include_directories(splatpack_settings INTERFACE src include)
target_compile_definitions(splatpack_settings INTERFACE SIMDJSON_EXCEPTIONS=0)
# Without contraction into fused multiply-adds, native and WASM builds give the same bits.
target_compile_options(splatpack_settings INTERFACE -ffp-contract=off)
if(EXISTS "${SPLATPACK_SIMDJSON_DIR}/simdjson.cpp")
  target_sources(splatpack_core PRIVATE "${SPLATPACK_SIMDJSON_DIR}/simdjson.cpp")
  target_include_directories(splatpack_settings SYSTEM INTERFACE "${SPLATPACK_SIMDJSON_DIR}")
  set_source_files_properties("${SPLATPACK_SIMDJSON_DIR}/simdjson.cpp"
    PROPERTIES COMPILE_OPTIONS -w SKIP_PRECOMPILE_HEADERS ON)
else()
  find_package(simdjson REQUIRED)
  target_link_libraries(splatpack_settings INTERFACE simdjson::simdjson)
endif()

if(EMSCRIPTEN)
  target_compile_options(splatpack_settings INTERFACE -msimd128 -Wno-version-check)
  target_link_options(splatpack_settings INTERFACE -msimd128 -Wno-version-check)
  # Every user downloads these. Their kernels are SIMD already, and the compiler's own vector loops only add bytes.
  file(GLOB explicit_simd_sources src/splat/*.cpp src/formats/ply/*.cpp src/core/parse_number.cpp)
  list(REMOVE_ITEM explicit_simd_sources ${coordinating_sources})
  set_source_files_properties(${explicit_simd_sources} PROPERTIES COMPILE_OPTIONS "-O2;-fno-vectorize;-mllvm;-unroll-runtime=false")
  # Every page that streams downloads these, and their loops gain little from being unrolled.
  file(GLOB level_chooser src/lod/*.cpp)
  set_source_files_properties(${level_chooser} PROPERTIES COMPILE_OPTIONS "-O2;-fno-vectorize;-fno-unroll-loops")
  # A phone downloads these to walk, and they have no loop that vectors would speed up.
  file(GLOB collision src/collision/*.cpp)
  set_source_files_properties(${collision} PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON)
  # The survey's loops are over a sample, or wait on memory.
  file(GLOB survey_sources src/survey/*.cpp src/formats/voxel/*.cpp)
  set_source_files_properties(${survey_sources} PROPERTIES COMPILE_OPTIONS "-O2;-fno-vectorize;-fno-unroll-loops")
  # Every conversion downloads these. They are scalar, or SIMD already.
  file(GLOB rate_sources src/rate/*.cpp src/formats/*/rate_*.cpp src/formats/webp/*_writer.cpp)
  list(REMOVE_ITEM rate_sources ${coordinating_sources})
  set_source_files_properties(${rate_sources} PROPERTIES COMPILE_OPTIONS "-O2;-fno-vectorize;-fno-unroll-loops")
  # Code that runs once a file is built for size.
  set_source_files_properties(
    src/core/text.cpp src/formats/ply/header.cpp src/formats/ply/fields.cpp
    PROPERTIES COMPILE_OPTIONS -Oz SKIP_PRECOMPILE_HEADERS ON)
  add_subdirectory(bindings)
else()
  # SIMDe stands in for wasm_simd128.h.
  find_path(SPLATPACK_SIMDE_DIR simde/wasm/simd128.h REQUIRED)
  target_include_directories(splatpack_settings SYSTEM INTERFACE "${SPLATPACK_SIMDE_DIR}")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(splatpack_settings INTERFACE -msse4.2)
  endif()
  if(SPLATPACK_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    target_compile_options(splatpack_settings INTERFACE ${sanitizers})
    target_link_options(splatpack_settings INTERFACE ${sanitizers})
  endif()
  if(SPLATPACK_BUILD_API)
    include(cmake/api.cmake)
  endif()
endif()

if(SPLATPACK_TESTS)
  add_subdirectory(tests/cpp)
  if(NOT EMSCRIPTEN)
    add_subdirectory(tests/fuzz)
    # For a test and for clang-tidy, on the core that is built already.
    add_executable(pack_ply EXCLUDE_FROM_ALL examples/native/pack_ply.cpp)
    target_link_libraries(pack_ply PRIVATE splatpack::core)
    add_executable(shrink EXCLUDE_FROM_ALL examples/cpp/shrink.cpp)
    target_link_libraries(shrink PRIVATE splatpack_native)
  endif()
endif()
