# OpenShift 4.2: what changed since 4.1.
