# OpenShift 4.7: what changed since 4.6.
