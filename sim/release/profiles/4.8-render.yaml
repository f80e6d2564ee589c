render:
  templates: {dualStackGate: false, tls: fixed}
  producers: {nodeSizing: true}
  gates:
    default: {DownwardAPIHugePages: true, RemoveSelfLink: null, SCTPSupport: null}
    sets:
      TechPreviewNoUpgrade:
        CSIDriverAzureDisk: true
        CSIDriverVSphere: true
        CSIMigrationAWS: true
        CSIMigrationOpenStack: true
  merge: {foldsLongLines: true}
