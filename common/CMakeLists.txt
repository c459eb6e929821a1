foreach(folder base crypto/cipher crypto/block_keys crypto/mode crypto/ghash format/segment
               format/header task wire program)
  add_subdirectory(${folder})
endforeach()
