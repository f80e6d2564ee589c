# The recordings that the model does not follow, by release and variant, each with its reason.
"4.6":
  scale-up-gets-broken-old-config/bug: >-
    The variant holds worker-1 in the middle of a rollout. The real controller takes nodes in no fixed order, and had updated
    both other workers by then. A real daemon is also held later, after it has cordoned its node.
