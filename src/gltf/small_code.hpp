#pragma once

/// Checking a file is much code that runs once, so it is compiled for size: every plain glTF downloads it.
#ifdef __clang__
#define SPLATPACK_SMALL_CODE_BEGIN _Pragma("clang attribute push(__attribute__((minsize)), apply_to = function)")
#define SPLATPACK_SMALL_CODE_END _Pragma("clang attribute pop")
#else
#define SPLATPACK_SMALL_CODE_BEGIN
#define SPLATPACK_SMALL_CODE_END
#endif
