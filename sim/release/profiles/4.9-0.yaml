# OpenShift 4.9: what changed since 4.8.
