apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: cache}
spec:
  goTemplate: true
  generators:
  - clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}
  template:
    metadata:
      name: "cache-{{.name}}"
      labels: {env: "{{.metadata.labels.env}}"}
    spec:
      source: {repoURL: "https://git.example.com/platform/deploy.git", path: apps/cache}
      destination: {name: "{{.name}}", namespace: cache}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}]}
