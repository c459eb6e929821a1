#pragma once

#include "coordinator/engine/engine.hpp"
#include "coordinator/python/native/objects.hpp"

namespace counterchain::python {

// The engine's settings from a call's keywords. A value of the wrong type is a TypeError.

EngineSettings engine_settings_from(const nb::dict& keywords);
// Also has Ctrl-C end the job.
Control control_from(const nb::dict& keywords);
// Those of `rekey` have the prefix "new_".
Keys keys_from(const nb::dict& keywords, const std::string& prefix = {});
Sealing sealing_from(const nb::dict& keywords);
Opening opening_from(const nb::dict& keywords);
Archiving archiving_from(const nb::dict& keywords);
Extracting extracting_from(const nb::dict& keywords);
Raw raw_from(const nb::dict& keywords);
NewKey new_key_from(const nb::dict& keywords);

}  // namespace counterchain::python
