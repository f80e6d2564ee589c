os: {deletesIfPresent: true}
