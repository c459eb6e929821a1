# Run as a script: writes OUTPUT, a source file that holds VERSION and a hash of FILES.
set(listing "")
foreach(file IN LISTS FILES)
  file(SHA256 ${file} hash)
  string(APPEND listing "${hash}  ${file}\n")
endforeach()
string(SHA256 build "${listing}")
string(SUBSTRING ${build} 0 12 build)

file(WRITE ${OUTPUT} "#include \"common/base/version.hpp\"

std::string_view counterchain::version() { return \"${VERSION}\"; }
std::string_view counterchain::build_hash() { return \"${build}\"; }
")
