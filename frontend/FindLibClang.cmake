# Finds libclang's C interface and defines the target LibClang::LibClang, LibClang_VERSION and LibClang_RESOURCE_DIR
# (the built-in headers). Set LibClang_ROOT to choose an installation. Clang's own package file is not used, because it
# fails unless every tool of the LLVM project is installed.
file(GLOB prefixes /usr/lib/llvm-* /usr/lib64/llvm* /usr/lib/llvm/* /opt/homebrew/opt/llvm*)
list(SORT prefixes COMPARE NATURAL ORDER DESCENDING)
find_path(LibClang_INCLUDE_DIR clang-c/Index.h HINTS ${prefixes} PATH_SUFFIXES include)
cmake_path(GET LibClang_INCLUDE_DIR PARENT_PATH prefix)
find_library(LibClang_LIBRARY clang HINTS ${prefix} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)

file(GLOB resource_directories ${prefix}/lib/clang/* ${prefix}/lib64/clang/*)
list(SORT resource_directories COMPARE NATURAL ORDER DESCENDING)
find_path(LibClang_RESOURCE_DIR include/stddef.h PATHS ${resource_directories} NO_DEFAULT_PATH)
if(LibClang_RESOURCE_DIR)
  cmake_path(GET LibClang_RESOURCE_DIR FILENAME LibClang_VERSION)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibClang
  REQUIRED_VARS LibClang_LIBRARY LibClang_INCLUDE_DIR LibClang_RESOURCE_DIR VERSION_VAR LibClang_VERSION)
if(LibClang_FOUND AND NOT TARGET LibClang::LibClang)
  add_library(LibClang::LibClang UNKNOWN IMPORTED GLOBAL)
  set_target_properties(LibClang::LibClang PROPERTIES
    IMPORTED_LOCATION ${LibClang_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${LibClang_INCLUDE_DIR})
endif()
