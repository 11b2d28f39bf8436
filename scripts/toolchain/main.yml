channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
  # Unpinned, Emscripten brings the newest Node.
  - nodejs=20
  - cmake
  - ninja
  - simde=0.8.2
  - catch2=3.16.0
  - clang-format=21.1.8
  - clang-tools=21.1.8
