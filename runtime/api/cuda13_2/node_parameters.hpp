// A node of any type as the driver describes it, in the runtime's terms.
#pragma once

#include "runtime/core/process.hpp"

namespace opencudart::runtime {

Status store_node(const Driver& cu, const CUgraphNodeParams& node, cudaGraphNodeParams* out);

}  // namespace opencudart::runtime
