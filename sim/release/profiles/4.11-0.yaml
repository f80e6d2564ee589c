# OpenShift 4.11: what changed since 4.10.
