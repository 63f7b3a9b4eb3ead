# The man page and completion are written by a program that links hotwait's own tables.
add_executable(hotwait-manual main.c man_page.c completion.c)
target_link_libraries(hotwait-manual PRIVATE hw_cli)
string(TIMESTAMP today %Y-%m-%d UTC) # Or $SOURCE_DATE_EPOCH.
configure_file(hotwait.1 hotwait.1 @ONLY)

function(hw_manual template folder name)
  set(output ${CMAKE_BINARY_DIR}/share/${folder}/${name})
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${output} COMMAND hotwait-manual ${template} ${output}
                     DEPENDS hotwait-manual ${template} VERBATIM)
  install(FILES ${output} DESTINATION share/${folder})
  set(manuals ${manuals} ${output} PARENT_SCOPE)
endfunction()

hw_manual(${CMAKE_CURRENT_BINARY_DIR}/hotwait.1 man/man1 hotwait.1)
hw_manual(${CMAKE_CURRENT_SOURCE_DIR}/completion.bash bash-completion/completions hotwait)
hw_manual(${CMAKE_CURRENT_SOURCE_DIR}/completion.zsh zsh/site-functions _hotwait)
add_custom_target(manuals DEPENDS ${manuals})
add_dependencies(hotwait manuals) # Whatever builds the program can then install.
