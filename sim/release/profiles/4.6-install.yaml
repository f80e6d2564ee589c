installer:
  ignitionVersion: 3.1.0
  noProxy: {keepWildcard: true}
server:
  # These two came with 4.7 and were backported.
  preferSpec: true
  encapsulated: requested
  ignitionVersions: [2.2.0, 3.1.0]
  pivotFile: false
