# OpenShift 4.12: what changed since 4.11.
