// An operation in the driver's terms.
#pragma once

#include "opencudart/driver/graph.hpp"

namespace opencudart::driver {

struct Operation::Parts {
  CUgraphNodeParams node{};  // Points into the members below.
  std::vector<detail::Hold> needs{};
  std::vector<CUlaunchAttribute> attributes{};
  std::vector<std::vector<std::byte>> arguments{};
  std::vector<void*> argument_pointers{};
  std::shared_ptr<HostFunction> function{};
};

}  // namespace opencudart::driver
