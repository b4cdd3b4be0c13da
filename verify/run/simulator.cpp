#include "verify/run/simulator.h"

#include "targets/evergreen/backend.h"
#include "targets/gcn/backend.h"
#include "verify/backends.h"

namespace egc::run {

std::unique_ptr<Simulator> make_simulator(const Library& library, const TargetOptions& options, std::string assembly) {
  const Backend* backend = &backend_for(options.triple);
  if (backend == &gcn::backend()) return make_gcn_simulator(library, options, std::move(assembly));
  if (backend == &evergreen::backend()) return make_evergreen_simulator(library, options, std::move(assembly));
  return make_x86_simulator(library, options, std::move(assembly));
}

} // namespace egc::run
