"""The task graph and its cache. It knows nothing of surfaces."""
