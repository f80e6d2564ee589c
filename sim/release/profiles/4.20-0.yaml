# OpenShift 4.20: what changed since 4.19.
