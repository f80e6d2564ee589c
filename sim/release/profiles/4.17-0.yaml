# OpenShift 4.17: what changed since 4.16.
