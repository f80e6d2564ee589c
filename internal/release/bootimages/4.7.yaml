ignition: {versions: [3.0.0, 3.1.0, 3.2.0]}
