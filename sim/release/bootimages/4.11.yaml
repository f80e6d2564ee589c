os: {deletesIfPresent: true, bootsContainers: true}
