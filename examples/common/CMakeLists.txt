find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_library(example-images STATIC image.c output.c)
target_compile_definitions(example-images PUBLIC _GNU_SOURCE)
target_link_libraries(example-images PUBLIC PkgConfig::STB m)
