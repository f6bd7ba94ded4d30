apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  name: database
  finalizers: [resources-finalizer.argocd.argoproj.io] # deleting the app deletes its objects
spec:
  source: {repoURL: "https://git.example.com/platform/deploy.git", path: apps/database, targetRevision: main}
  destination: {name: dev, namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    timeout: 15m
  ignoreDifferences:
  - {group: apps, kind: Deployment, name: web, jsonPointers: [/spec/replicas]}
  - {group: admissionregistration.k8s.io, kind: "*", jqPathExpressions: [".webhooks[]?.clientConfig.caBundle"]}
  - {group: "*", kind: "*", managedFieldsManagers: [kube-controller-manager]}
