---
counterchain_source_folders: [cmake, common, coordinator, proto, scripts, worker]
