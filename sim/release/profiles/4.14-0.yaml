# OpenShift 4.14: what changed since 4.13.
