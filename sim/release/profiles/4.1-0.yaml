# OpenShift 4.1: the base that every later profile is a delta on.
