// Tells Embind of the types that our bindings pass: numbers, booleans, strings and `val`. Embind's own archive would
// add wide strings, BigInt and typed arrays, with their glue, to every module. The linker leaves that archive out
// because its three functions are defined here. A binding that passes any other built-in type fails the build.
#include <emscripten/bind.h>

#include <cstring>
#include <limits>

using namespace emscripten::internal;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

/// For the message that names a type which has not been bound. The caller frees it.
const char* __getTypeName(const std::type_info* type) { return strdup(type->name()); }

// In Embind these two repeat the bindings in each thread. Our modules have no threads, so they do nothing.
void _embind_register_bindings(InitFunc* /*bindings*/) {}
void _embind_initialize_bindings() {}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

template <typename Integer>
void bindInteger(const char* name) {
  using Limits = std::numeric_limits<Integer>;
  _embind_register_integer(TypeID<Integer>::get(), name, sizeof(Integer), Limits::min(), Limits::max());
}

}  // namespace

EMSCRIPTEN_BINDINGS(plain_types) {
  _embind_register_void(TypeID<void>::get(), "void");
  _embind_register_bool(TypeID<bool>::get(), "bool", true, false);
  bindInteger<unsigned char>("unsigned char");
  bindInteger<unsigned short>("unsigned short");
  bindInteger<int>("int");
  bindInteger<unsigned int>("unsigned int");
  bindInteger<unsigned long>("unsigned long");
  _embind_register_float(TypeID<float>::get(), "float", sizeof(float));
  _embind_register_float(TypeID<double>::get(), "double", sizeof(double));
  _embind_register_std_string(TypeID<std::string>::get(), "std::string");
  _embind_register_emval(TypeID<emscripten::val>::get());
}
