# The libraries of the C++ API and of the native tool.
channels:
  - conda-forge
dependencies:
  - libwebp-base
  - simdjson
  - zlib
  - zstd
