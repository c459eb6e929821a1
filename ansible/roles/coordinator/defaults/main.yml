---
# The existing accounts on this host that may use the workers. Each gets a network key of its own.
counterchain_users: []
