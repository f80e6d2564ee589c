encapsulatedVersions: [2.2.0]
