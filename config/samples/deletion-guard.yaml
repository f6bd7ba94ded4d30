apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: cache}
spec:
  goTemplate: true
  generators:
  - clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}
  template:
    metadata: {name: "cache-{{.name}}"}
    spec:
      source: {repoURL: "https://git.example.com/platform/deploy.git", path: apps/cache}
      destination: {name: "{{.name}}", namespace: shop}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  syncPolicy:
    deletionGuard: {maxCount: 0, maxPercent: 0} # ask before every deletion
