# aecute_target_kernels(<cmake-target> TARGET plain|cpu|fabric|cell|opencl [FP strict|contract|fast] SOURCES <file>...)
#
# Adds annotated C files to a program or library. Each is replaced by what aecute-gen makes of it, in
# <cmake-target>-generated/ under the current build folder, and the runtime is linked. The generator sees the include
# folders and definitions of <cmake-target>, and runs again when a file, a header that it includes, or the generator
# changes. TARGET plain compiles the files as they are, with the arithmetic that the other targets reproduce.
# Call it in the folder that creates <cmake-target>.
function(aecute_target_kernels program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;FP" "SOURCES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES OR NOT TARGET Aecute::${arg_TARGET})
    message(FATAL_ERROR "usage: aecute_target_kernels(<cmake-target> TARGET plain|cpu|fabric|cell|opencl "
                        "[FP strict|contract|fast] SOURCES <file>...)")
  endif()
  if(NOT arg_FP)
    set(arg_FP strict)
  endif()
  target_link_libraries(${program} PRIVATE Aecute::plain Aecute::${arg_TARGET})
  if(arg_TARGET STREQUAL "plain")
    target_sources(${program} PRIVATE ${arg_SOURCES})
    target_compile_options(${program} PRIVATE -ffp-contract=off)
    return()
  endif()

  # The generator must parse the text that the compiler will see, so it gets the flags that can change that text.
  set(includes "$<FILTER:$<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>,INCLUDE,.>")
  set(definitions "$<FILTER:$<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>,INCLUDE,.>")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")
  set(changes_text "^-([DUI].|O|std=|march=|f(un)?signed-char)")
  list(FILTER flags INCLUDE REGEX "${changes_text}")
  list(APPEND flags "$<FILTER:$<TARGET_PROPERTY:${program},COMPILE_OPTIONS>,INCLUDE,${changes_text}>"
       "$<$<BOOL:${includes}>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
       "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>")

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${program}-generated)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
    string(REPLACE "../" "__/" name "${name}")
    set(output ${folder}/${name})
    cmake_path(GET output PARENT_PATH output_folder)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${output_folder}
      COMMAND Aecute::gen --target=${arg_TARGET} --fp=${arg_FP} ${source} -o ${output} -- "${flags}"
      COMMAND ${CMAKE_C_COMPILER} "${flags}" -M -MQ ${output} -MF ${output}.d ${source}
      DEPENDS ${source} Aecute::gen
      DEPFILE ${output}.d
      COMMENT "Generating ${name} for ${arg_TARGET}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${program} PRIVATE ${output})
  endforeach()
endfunction()
