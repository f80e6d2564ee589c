# OpenShift 4.13: what changed since 4.12.
