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
      labels: {env: "{{.metadata.labels.env}}", region: "{{.metadata.labels.region}}"}
    spec:
      source: {repoURL: "https://git.example.com/platform/deploy.git", path: charts/shop}
      destination: {name: "{{.name}}", namespace: shop}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      onFailure: Rollback
      steps:
      - name: dev
        matchExpressions: [{key: env, operator: In, values: [dev]}]
        soak: 10m
        timeout: 30m
        analysis:
        - name: errors
          prometheus:
            address: https://prometheus.example.com
            query: 'max(error_ratio{app="{{.app}}", cluster="{{.cluster}}"})'
            threshold: "< 0.01"
      - name: prod
        matchExpressions: [{key: env, operator: In, values: [prod]}]
        approval: true
        windows: [{kind: allow, schedule: "0 9 * * MON-THU", duration: 8h, timeZone: Europe/Paris}]
        groupBy: region
        progression: [1, 10%, 50%, 100%]
        maxUpdate: 20
        maxFailures: 2%
