# TypeScript imports these definitions of FOLDER/PATH.hpp from js/wasm/PATH.ts, which is made before any module.
function(mirror_header folder path)
  set(script "${PROJECT_SOURCE_DIR}/scripts/mirror-header.js")
  set(header "${PROJECT_SOURCE_DIR}/${folder}/${path}.hpp")
  set(output "${PROJECT_SOURCE_DIR}/js/wasm/${path}.ts")
  add_custom_command(OUTPUT "${output}" COMMAND node "${script}" "${header}" "${output}" ${ARGN}
    DEPENDS "${script}" "${header}" VERBATIM)
  target_sources(mirrored_headers PRIVATE "${output}")
endfunction()

add_custom_target(mirrored_headers)
mirror_header(src accessor/rules Rule)
mirror_header(src formats/ply/row_decoder ValueKind)
mirror_header(src gltf/document Table Resource Kind BufferView Accessor Usage Feature)
mirror_header(src lod/screen_metrics kRanks)
mirror_header(src lod/tree FileState Urgency kAnyLevel kHidden kInBranch)
mirror_header(src scene/host Kind)
mirror_header(include splatpack/picture PictureEncoding)
mirror_header(include splatpack/write_options FileType)
mirror_header(src splat/planes Layout PackedPlane)

add_library(plain_types OBJECT embind/plain_types.cpp)
target_compile_features(plain_types PRIVATE cxx_std_20)
target_compile_options(plain_types PRIVATE -Oz -fno-exceptions -Wall -Wextra -Wno-version-check)

# Each .cpp here becomes one module: NAME.js, NAME.wasm and NAME.d.ts. The linker keeps only the core that it calls.
file(GLOB modules CONFIGURE_DEPENDS *.cpp)
foreach(source ${modules})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  add_dependencies(${name} mirrored_headers)
  # The cache lies beside Emscripten's own, so it ends with the toolchain that filled it.
  set_property(TARGET ${name} PROPERTY CXX_LINKER_LAUNCHER
    node "${PROJECT_SOURCE_DIR}/scripts/cached-link.js" "${EMSCRIPTEN_ROOT_PATH}/cache/splatpack-links")
  target_link_libraries(${name} PRIVATE splatpack::core)
  target_compile_options(${name} PRIVATE -Oz -fno-exceptions -Wall -Wextra)
  target_link_options(${name} PRIVATE
    -fno-exceptions --closure=1 "SHELL:--emit-tsd ${name}.d.ts"
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker -sFILESYSTEM=0
    -sINCOMING_MODULE_JS_API=instantiateWasm -sTEXTDECODER=2
    # No eval, so that a strict Content Security Policy allows it.
    -sDYNAMIC_EXECUTION=0
    -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=2MB -sMALLOC=emmalloc
    # V8 optimises whole functions, and only when they are next called: small ones get fast sooner on a first load.
    -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=64
    # With the stack first in memory, an overflow traps instead of overwriting data.
    -Wl,--stack-first)
  if(name STREQUAL "sort")
    target_link_options(${name} PRIVATE --no-entry -sEXPORTED_RUNTIME_METHODS=HEAPU8)
  else()
    target_link_libraries(${name} PRIVATE plain_types embind)
    target_link_options(${name} PRIVATE -sEMBIND_AOT -sEXPORTED_RUNTIME_METHODS=HEAPU8)
  endif()
endforeach()

# The writers that reorder a scene hold all of it. Their heap doubles, since each growth brings on a garbage collection.
target_link_options(convert PRIVATE -sMAXIMUM_MEMORY=4GB -sMEMORY_GROWTH_GEOMETRIC_STEP=1)
# So do the rasteriser and the simplifier.
foreach(name picture simplify)
  target_link_options(${name} PRIVATE -sMAXIMUM_MEMORY=4GB)
endforeach()
