# OpenShift 4.4: what changed since 4.3.
