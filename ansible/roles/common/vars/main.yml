---
counterchain_source_folders: [cmake, common, coordinator, docs, proto, scripts, worker]
