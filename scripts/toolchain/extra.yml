# Packages that conflict with main.yml, and so need a prefix of their own.
channels:
  - conda-forge
dependencies:
  # The binaryen that Emscripten 4.0.9 pins lacks options that its optimised links pass.
  - binaryen=121
  # The last single-header Catch2, which compiles to WebAssembly.
  - catch2=2.13.9
