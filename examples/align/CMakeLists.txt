find_package(ZLIB REQUIRED)
find_path(KSEQ_FOLDER kseq.h REQUIRED DOC "Debian has it in libminimap2-dev")

add_library(align-files STATIC scheme.c sequences.c)
target_compile_definitions(align-files PUBLIC _GNU_SOURCE)
target_include_directories(align-files SYSTEM PRIVATE ${KSEQ_FOLDER})
target_link_libraries(align-files PUBLIC ZLIB::ZLIB m)

add_example(align KERNELS align.c SOURCES main.c pairs.c traceback.c LIBRARIES align-files)
