apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: cache}
spec:
  source:
    repoURL: https://git.example.com/platform/deploy.git
    path: apps/cache
    directory: {recurse: true, exclude: "{tests,examples}/*"}
  destination: {name: dev, namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    retry:
      limit: 5
      backoff: {duration: 10s, factor: 2, maxDuration: 5m}
