apiVersion: flotilla.dev/v1alpha1
kind: FleetProject
metadata: {name: shop}
spec:
  sourceNamespaces: [team-shop]
  sourceRepos: ["https://git.example.com/shop/*"]
  destinations:
  - {name: "*", namespace: "shop*"}
  destinationServiceAccounts:
  - {server: "*", namespace: "*", defaultServiceAccount: deployer}
  hosts: [api.github.com, "prometheus.monitoring:9090"]
  syncWindows:
  - {kind: deny, schedule: "0 17 * * 5", duration: 63h, timeZone: Europe/Paris, clusters: ["prod*"], manualSync: true}
