apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: flotilla-team}
rules:
- {apiGroups: [flotilla.dev], resources: [fleetsets, fleetapps], verbs: [get, list, watch, create, update, patch, delete]}
# An app's pods, Events and diff in the dashboard.
- {apiGroups: [flotilla.dev], resources: [fleetapps/tree, fleetapps/diff], verbs: [get]}
# Approving, and the other actions. A skip or a pin passes an approval by.
- {apiGroups: [flotilla.dev], resources: [fleetapprovals, fleetactions], verbs: [create, get, watch]}
- {apiGroups: [flotilla.dev], resources: [fleetsuspensions], verbs: [create, list, delete]}
