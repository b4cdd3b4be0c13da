#pragma once

#include "core/ir/reader.h"
#include "isel/target.h"

namespace egc {

std::span<const Backend* const> all_backends();

/// The backend for a triple, or an Error.
const Backend& backend_for(std::string_view triple);

/// A target as llc's options name it. Empty fields are left to the module and its functions.
struct TargetRequest {
  std::string architecture; // -march
  TargetOptions options;
};

const Backend& backend_for(const TargetRequest& request);

/// A module, read with the data layout of the backend that will take it.
struct TargetedModule {
  ir::Module module;
  const Backend& backend;
  TargetOptions options; // With the triple settled.
};

TargetedModule read_file_for(const std::string& path, const TargetRequest& request);
TargetedModule read_text_for(std::string_view text, const TargetRequest& request);

} // namespace egc
