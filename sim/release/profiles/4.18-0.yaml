# OpenShift 4.18: what changed since 4.17.
