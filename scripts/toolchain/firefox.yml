channels:
  - conda-forge
dependencies:
  - firefox=157
