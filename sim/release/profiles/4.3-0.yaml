# OpenShift 4.3: what changed since 4.2.
