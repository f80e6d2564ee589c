# OpenShift 4.5: what changed since 4.4.
