# aecute_add_sources(<cmake-target> TARGET plain|cpu|fabric|cell|opencl [FP strict|contract|fast] [SOURCES] <file>...)
#
# Like target_sources, but the C files go through aecute_target_kernels.
cmake_policy(VERSION 3.25)
function(aecute_add_sources program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;FP" "SOURCES")
  set(others ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  set(c_files ${others})
  list(FILTER c_files INCLUDE REGEX "\\.c$")
  list(FILTER others EXCLUDE REGEX "\\.c$")
  aecute_target_kernels(${program} TARGET ${arg_TARGET} FP ${arg_FP} SOURCES ${c_files})
  target_sources(${program} PRIVATE ${others})
endfunction()

# aecute_target_kernels(<cmake-target> TARGET <target> [FP <mode>] SOURCES <C file>...)
#
# Each file is replaced by what aecute-gen makes of it, in <cmake-target>-generated/ under the current build folder, and
# the runtime is linked. The generator sees the flags of <cmake-target>, and runs again when a file, a header that it
# includes, or the generator changes. TARGET plain compiles the files as they are, with the arithmetic that the other
# targets reproduce. Call it in the folder that creates <cmake-target>.
function(aecute_target_kernels program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;FP" "SOURCES")
  string(TOLOWER "${arg_TARGET}" arg_TARGET)
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES OR NOT arg_TARGET MATCHES "^(plain|cpu|fabric|cell|opencl)$")
    message(FATAL_ERROR "Aecute needs TARGET plain|cpu|fabric|cell|opencl, optionally FP strict|contract|fast, and "
                        "at least one C file")
  elseif(NOT TARGET Aecute::${arg_TARGET})
    message(FATAL_ERROR "Aecute was built without the runtime for the target ${arg_TARGET}")
  elseif(NOT TARGET Aecute::gen AND NOT arg_TARGET STREQUAL "plain")
    message(FATAL_ERROR "This Aecute is the runtime alone. Add generated files with target_sources, and link "
                        "Aecute::${arg_TARGET}")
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

  # The generator must parse the text that the compiler will see. It passes over flags that cannot change that text.
  set(includes "$<FILTER:$<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>,INCLUDE,.>")
  set(definitions "$<FILTER:$<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>,INCLUDE,.>")
  set(standard "$<TARGET_PROPERTY:${program},C_STANDARD>")
  set(extensions "$<TARGET_PROPERTY:${program},C_EXTENSIONS>")
  set(dialect "$<IF:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>,gnu,c>")
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  foreach(type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER ${type} type)
    separate_arguments(of_type NATIVE_COMMAND "${CMAKE_C_FLAGS_${type}}")
    list(TRANSFORM of_type REPLACE ".+" "$<$<CONFIG:${type}>:\\0>")
    list(APPEND flags ${of_type})
  endforeach()
  list(APPEND flags "$<$<BOOL:${standard}>:-std=${dialect}${standard}>" "$<TARGET_PROPERTY:${program},COMPILE_OPTIONS>"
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
      COMMAND Aecute::gen --target=${arg_TARGET} --fp=${arg_FP} ${source} -o ${output} --depfile ${output}.d --
              "${flags}"
      DEPENDS ${source} Aecute::gen
      DEPFILE ${output}.d
      COMMENT "Generating ${name} for ${arg_TARGET}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${program} PRIVATE ${output})
  endforeach()
endfunction()
