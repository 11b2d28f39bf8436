channels:
  - conda-forge
dependencies:
  - deno
  - bun
