# OpenShift 4.19: what changed since 4.18.
