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
      sources:
      - repoURL: https://charts.example.com
        chart: shop
        targetRevision: 1.0.*
        helm:
          valueFiles: ["$values/values/{{.metadata.labels.env}}.yaml"]
      - {repoURL: "https://git.example.com/platform/deploy.git", ref: values}
      destination: {name: "{{.name}}", namespace: shop}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}]}
