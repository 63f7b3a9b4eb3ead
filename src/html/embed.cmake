# Writes the files of FOLDER to OUTPUT as the C list hw_assets.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.js ${FOLDER}/*.css)
set(code "#include \"html/assets.h\"\nconst struct hw_asset hw_assets[] = {\n")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  # In the page a module has no address to be relative to, so an import map names it.
  string(REGEX REPLACE "[^/]+$" "" subfolder ${name})
  string(REPLACE "from './" "from 'hotwait/${subfolder}" text "${text}")
  string(REPLACE "from '../" "from 'hotwait/" text "${text}")
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND code "{\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}{0}};\n")
