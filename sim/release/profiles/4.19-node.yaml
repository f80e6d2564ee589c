node:
  os: {understandsQuotes: true}
  messages: {missingConfig: mismatch}
