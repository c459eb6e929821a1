#pragma once

#include "coordinator/python/native/objects.hpp"

namespace counterchain::python {

// Source and Sink.
void bind_endpoints(nb::module_& module);

}  // namespace counterchain::python
