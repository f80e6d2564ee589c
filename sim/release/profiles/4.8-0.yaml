# OpenShift 4.8: what changed since 4.7.
