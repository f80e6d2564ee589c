# OpenShift 4.16: what changed since 4.15.
