# CPack runs this on each staged tree, before it packs that.
set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(doc ${root}/share/doc/hotwait)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The libraries keep their symbols, since they appear in profiles.
run(${CPACK_HW_STRIP} --remove-section=.comment ${root}/bin/hotwait)

if(CPACK_GENERATOR STREQUAL DEB)
  string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC) # Or $SOURCE_DATE_EPOCH.
  file(WRITE ${doc}/changelog "hotwait (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
       "  * Version ${CPACK_PACKAGE_VERSION}. The source's history lists its changes.\n\n"
       " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
  run(gzip -9n ${doc}/changelog ${root}/share/man/man1/hotwait.1)
  # Debian's zsh looks for site-functions only under /usr/local.
  file(RENAME ${root}/share/zsh/site-functions ${root}/share/zsh/vendor-completions)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides
                 ${root}/share/lintian/overrides/hotwait COPYONLY)
elseif(EXISTS /usr/share/common-licenses/LGPL-2.1)
  file(COPY /usr/share/common-licenses/LGPL-2.1 DESTINATION ${doc})
endif()

# Whatever the builder's umask.
run(chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY})
