counterchain_library(mode
  SOURCES aead.cpp cbc.cpp cc.cpp cfb.cpp ctr.cpp ctr_triangular.cpp ecb.cpp ofb.cpp
          block_keyed.cpp keyed_scheme.cpp message.cpp modes.cpp padding.cpp scheme.cpp
  PUBLIC counterchain::block_keys counterchain::cipher)
