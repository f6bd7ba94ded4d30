apiVersion: flotilla.dev/v1alpha1
kind: FleetApproval
metadata: {name: shop-r7-prod}
spec: {set: shop, step: prod, release: r7-3fa9c, user: release-manager}
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetAction
metadata: {name: shop-freeze}
spec: {set: shop, action: Pause, reason: stocktaking, user: release-manager}
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSuspension
metadata: {name: inc-204}
spec: {cluster: prod-eu, reason: scaled up by hand, user: oncall, until: "2027-03-01T18:00:00Z"}
