foreach(folder base crypto/cipher crypto/block_keys crypto/mode crypto/ghash crypto/plugin
               format/segment format/header format/pack task wire program)
  add_subdirectory(${folder})
endforeach()
