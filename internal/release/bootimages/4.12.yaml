os: {bootsContainers: true}
