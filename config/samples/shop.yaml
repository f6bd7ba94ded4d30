apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: shop}
spec:
  goTemplate: true
  generators:
  - clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}
  template:
    metadata:
      name: "shop-{{.name}}"
      labels: {env: "{{.metadata.labels.env}}"}
    spec:
      source: {repoURL: "https://git.example.com/platform/deploy.git", path: charts/shop}
      destination: {name: "{{.name}}", namespace: shop}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}], approval: true}
