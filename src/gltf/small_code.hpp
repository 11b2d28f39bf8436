#pragma once

/// The checks of a glTF are a lot of code that runs once, and every glTF load downloads them. These macros compile them
/// for size.
#ifdef __clang__
#define SPLATPACK_SMALL_CODE_BEGIN _Pragma("clang attribute push(__attribute__((minsize)), apply_to = function)")
#define SPLATPACK_SMALL_CODE_END _Pragma("clang attribute pop")
#else
#define SPLATPACK_SMALL_CODE_BEGIN
#define SPLATPACK_SMALL_CODE_END
#endif
