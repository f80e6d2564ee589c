# OpenShift 4.15: what changed since 4.14.
