# OpenShift 4.10: what changed since 4.9.
