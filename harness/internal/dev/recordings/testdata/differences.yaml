# The recordings that the model does not follow, by release and variant, each with its reason.
