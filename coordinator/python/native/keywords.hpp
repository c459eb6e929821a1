#pragma once

#include "coordinator/engine/settings.hpp"
#include "coordinator/python/native/objects.hpp"

namespace counterchain::python {

// The engine's table of settings, as keywords.

// An unknown keyword, or a value of the wrong type, is a TypeError. Ctrl-C will end the job.
CallSettings settings_in(const nb::dict& keywords, Calls call);

// Each keyword's type annotation.
nb::dict keyword_types(Calls call);

// A Speller.
std::string as_in_python(const Mention& mention);

}  // namespace counterchain::python
