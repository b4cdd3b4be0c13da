# A cached proof holds only for the prover and the meanings that made it, so their sources are part of its key.
file(GLOB prover_sources CONFIGURE_DEPENDS verify/prove/*.* verify/solver/* core/concrete.* core/float* core/operator.*
     core/semantics.h core/transfer.h core/magnitude.h rules/evaluator.h rules/statics.*)
# Sharing out the work and explaining a failure decide no verdict. The latter is in verify/prove/report/.
list(FILTER prover_sources EXCLUDE REGEX "/prover\\.(h|cpp)$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prover_sources})
set(prover_digest "")
foreach(source IN LISTS prover_sources)
  file(SHA256 ${source} source_digest)
  string(SHA256 prover_digest "${prover_digest}${source_digest}")
endforeach()
set_source_files_properties(verify/prove/cache.cpp PROPERTIES COMPILE_DEFINITIONS EGC_PROVER_DIGEST="${prover_digest}")
