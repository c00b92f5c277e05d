# Builds the files under FOLDER that match PATTERN into TARGET, as the EmbeddedFile list SYMBOL.
function(embed_files target symbol folder pattern)
  file(GLOB_RECURSE names RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/${pattern})
  set(paths ${names})
  list(TRANSFORM paths PREPEND ${folder}/)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DFOLDER=${folder} "-DNAMES=${names}"
      -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(name IN LISTS NAMES)
    file(READ ${FOLDER}/${name} hex HEX)
    file(SIZE ${FOLDER}/${name} size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" text "${hex}")
    string(APPEND rows "{\"${name}\", \"${text}\", ${size}},\n")
  endforeach()
  file(WRITE ${OUTPUT}
    "#include \"common/base/embedded.h\"\nconst EmbeddedFile ${SYMBOL}[] = {\n${rows}{0}};\n")
endif()
