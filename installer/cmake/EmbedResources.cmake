# Script: writes OUTPUT, a source file that holds FILES under their names relative to ROOT.
set(rows "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(SIZE ${file} size)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND rows "    {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"engine/base/resources.h\"

std::span<const grantscope::Resource> grantscope::allResources() {
    static constexpr Resource all[] = {
${rows}    };
    return all;
}
")
