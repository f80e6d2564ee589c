# OpenShift 4.6: what changed since 4.5.
