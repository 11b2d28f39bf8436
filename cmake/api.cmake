# The C++ API as one shared library, the native tool, and their installation.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_package(Threads REQUIRED)
find_package(WebP REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)

# The tests and the fuzzers link these objects too, for what the shared library hides.
add_library(splatpack_native OBJECT ${native_sources})
splatpack_compile_as_core(splatpack_native)
target_link_libraries(splatpack_native PUBLIC splatpack_core Threads::Threads WebP::webp ZLIB::ZLIB zstd::libzstd_shared)
if(WIN32)
  target_compile_definitions(splatpack_native PUBLIC "SPLATPACK_API=__declspec(dllexport)")
endif()

add_library(splatpack_api SHARED)
add_library(splatpack::splatpack ALIAS splatpack_api)
target_link_libraries(splatpack_api PRIVATE splatpack_native)
target_compile_features(splatpack_api PUBLIC cxx_std_20)
target_include_directories(splatpack_api PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(splatpack_api PROPERTIES OUTPUT_NAME splatpack EXPORT_NAME splatpack
  LINKER_LANGUAGE CXX SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH_USE_LINK_PATH ON)

add_executable(splatpack_tool tools/main.cpp)
target_link_libraries(splatpack_tool PRIVATE splatpack_native)
target_compile_options(splatpack_tool PRIVATE -Wall -Wextra)
set_target_properties(splatpack_tool PROPERTIES OUTPUT_NAME splatpack INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/splatpack")
install(TARGETS splatpack_api EXPORT splatpack INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS splatpack_tool)
install(DIRECTORY include/splatpack TYPE INCLUDE)
install(EXPORT splatpack NAMESPACE splatpack:: FILE splatpackConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(splatpackConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/splatpackConfigVersion.cmake" DESTINATION "${package_folder}")
