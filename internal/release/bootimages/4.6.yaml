ignition:
  versions: [3.0.0, 3.1.0]
  defaultMode: 0644
  overwrites: false
# The daemon left the image; releases pull their own.
encapsulatedVersions: []
